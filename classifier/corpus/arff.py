"""Multi-label ARFF files, dense or sparse, in Mulan's layout and in MEKA's."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.errors import InputError
from classifier.formats.decoding import lines, read_bytes, read_text

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = re.compile(rf"{_QUOTED}|[^,\s]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_LABEL_COUNT = re.compile(r"""[\s:'"]-C\s+(-?\d{1,9})\b""")
_MOVED_COLUMNS = re.compile(r"weka\.filters\.\S*\.(Remove|Reorder)\b")
_SPLIT_NAME = re.compile(r"[-_. ](train|test|tra|tst|dev|valid)\w*$", re.IGNORECASE)
_FLAGS = {"0": 0.0, "false": 0.0, "no": 0.0, "1": 1.0, "true": 1.0, "yes": 1.0}
_LARGEST = float(np.finfo(np.float32).max)

_Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class FeatureTable:
    """Rows by features, and the same rows by labels."""

    x: sparse.csr_matrix
    y: NDArray[np.bool_]
    labels: tuple[str, ...]
    features: tuple[str, ...]


@dataclass(frozen=True)
class _Attribute:
    """A number or a yes-or-no takes one column, any other nominal attribute one a value, and text none."""

    name: str
    start: int
    columns: tuple[str, ...]
    #: For a nominal attribute, each value's column and number, in the order declared.
    choices: dict[str, tuple[int, float]]

    def cell(self, value: str) -> tuple[int, float]:
        if value == "?":
            return self.start, math.nan
        try:
            cell = self.choices[value] if self.choices else (self.start, float(value))
        except (KeyError, ValueError):
            cell = self.start, math.inf
        if abs(cell[1]) > _LARGEST:
            wanted = f"one of {', '.join(list(self.choices)[:8])}" if self.choices else "a number"
            raise ValueError(f"{self.name!r} is {value[:30]!r}, which is not {wanted}")
        return cell


def is_arff(path: Path) -> bool:
    return path.name.lower().endswith((".arff", ".arff.gz"))


def read_arff(path: Path) -> FeatureTable:
    """The labels are those of Mulan's XML file beside `path`, or else of MEKA's `-C n` in the relation.

    A missing feature counts as zero. Attributes of text and dates are left out.
    """
    numbered = ((number, line.strip()) for number, line in enumerate(lines(read_text(path)), 1))
    content = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    relation, attributes = _header(content, path)
    labels = _labels(path, relation, attributes)
    matrix = _matrix(content, attributes, path)
    names = [column for attribute in attributes for column in attribute.columns]
    label_columns = [label.start for label in labels]
    y = matrix[:, label_columns].toarray()
    for row, column in np.argwhere((y != 0) & (y != 1))[:1]:
        raise InputError(f"{path}: the label {labels[column].name!r} is not 0 or 1 in data row {row + 1}")
    features = np.setdiff1d(np.arange(len(names)), label_columns)
    if not len(features):
        raise InputError(f"{path} has no numeric or nominal attribute besides its labels")
    x = matrix[:, features]
    x.data[np.isnan(x.data)] = 0
    x.eliminate_zeros()
    return FeatureTable(x, y == 1, tuple(label.name for label in labels), tuple(names[i] for i in features))


def read_matching(paths: Sequence[Path]) -> list[FeatureTable]:
    """The parts of one data set."""
    tables = list(map(read_arff, paths))
    for path, table in zip(paths, tables, strict=True):
        if (table.labels, table.features) != (tables[0].labels, tables[0].features):
            raise InputError(f"{path} and {paths[0]} must have the same attributes, in the same order")
    return tables


def _unquote(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "'\"" else value


def _values(text: str) -> list[str]:
    if "'" in text or '"' in text:
        return [_unquote(value) for value in _VALUE.findall(text)]
    return text.replace(",", " ").split()


def _header(content: _Lines, path: Path) -> tuple[str, list[_Attribute]]:
    relation, attributes, width = "", list[_Attribute](), 0
    for number, line in content:
        if line.lower().startswith("@data"):
            return relation, attributes
        if line.lower().startswith("@relation"):
            relation = line
        elif attribute := _attribute(line, width):
            attributes.append(attribute)
            width += len(attribute.columns)
        else:
            raise InputError(
                f"{path}, line {number}: expected @data, or an @attribute that is numeric, nominal, "
                f"string or date, and found {line[:60]!r}"
            )
    raise InputError(f"{path} has no @data line")


def _attribute(line: str, start: int) -> _Attribute | None:
    if not (match := _ATTRIBUTE.fullmatch(line)):
        return None
    name, kind = _unquote(match[1]), match[2]
    if kind.lower().startswith(("numeric", "real", "integer")):
        return _Attribute(name, start, (name,), {})
    if kind.lower().startswith(("string", "date")):
        return _Attribute(name, start, (), {})
    if kind[0] != "{" or not (values := _values(kind[1:].rpartition("}")[0])):
        return None
    if all(value.lower() in _FLAGS for value in values):
        return _Attribute(name, start, (name,), {value: (start, _FLAGS[value.lower()]) for value in values})
    choices = {value: (start + i, 1.0) for i, value in enumerate(values)}
    return _Attribute(name, start, tuple(f"{name}={value}" for value in values), choices)


def _labels(path: Path, relation: str, attributes: list[_Attribute]) -> list[_Attribute]:
    stem = re.sub(r"(?i)\.arff(\.gz)?$", "", path.name)
    beside = [path.with_name(f"{name}.xml") for name in (stem, _SPLIT_NAME.sub("", stem))]
    count = int(match[1]) if (match := _LABEL_COUNT.search(relation)) else 0
    if xml := next(filter(Path.exists, beside), None):
        names = _mulan_names(xml)
        if absent := names - {attribute.name for attribute in attributes}:
            raise InputError(f"{xml} names the label {min(absent)!r}, which is no attribute of {path}")
        labels = [attribute for attribute in attributes if attribute.name in names]
    elif not count:
        raise InputError(
            f"{path} does not say which attributes are labels: put Mulan's {beside[1].name} beside it, "
            "or end the @relation's name with ': -C n' for the first n (': -C -n' for the last)"
        )
    elif _MOVED_COLUMNS.search(relation):
        raise InputError(
            f"{path}: a Weka filter moved the attributes after '-C {count}' was written. Put Mulan's "
            f"{beside[1].name} beside it, or check the number and take the filters out of the @relation"
        )
    else:
        labels = attributes[:count] if count > 0 else attributes[count:]
    for label in labels:
        if label.columns != (label.name,):
            raise InputError(f"{path}: the label {label.name!r} must be declared as {{0,1}}")
    if len({label.name for label in labels}) < len(labels):
        raise InputError(f"{path} has two labels of the same name")
    return labels


def _mulan_names(path: Path) -> set[str]:
    try:
        root = ElementTree.fromstring(read_bytes(path))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not XML: {error}") from error
    if not (names := {label.get("name", "") for label in root.iterfind(".//{*}label")}):
        raise InputError(f"{path} has no <label> elements")
    return names


def _matrix(content: _Lines, attributes: list[_Attribute], path: Path) -> sparse.csr_matrix:
    # A sparse row omits an attribute's first value, which need not be the one that means zero.
    firsts = {i: next(iter(a.choices)) for i, a in enumerate(attributes) if a.choices}
    implied = {i: first for i, first in firsts.items() if attributes[i].cell(first)[1]}
    columns, numbers, starts = array("i"), array("f"), [0]
    for line_number, line in content:
        try:
            for index, value in (implied | _row(line, len(attributes))).items():
                if attributes[index].columns:
                    column, number = attributes[index].cell(value)
                    if number:
                        columns.append(column)
                        numbers.append(number)
        except ValueError as error:
            raise InputError(f"{path}, line {line_number}: {error}") from error
        starts.append(len(columns))
    if len(starts) == 1:
        raise InputError(f"{path} has no rows after @data")
    shape = len(starts) - 1, sum(len(attribute.columns) for attribute in attributes)
    return sparse.csr_matrix((np.array(numbers), np.array(columns), starts), shape=shape).sorted_indices()


def _row(line: str, width: int) -> dict[int, str]:
    """The values by attribute number."""
    if not line.startswith("{"):
        values = _values(line)
        if len(values) != width:
            raise ValueError(f"{len(values)} values for {width} attributes")
        return dict(enumerate(values))
    values = _values(line[1:-1])
    if not line.endswith("}") or len(values) % 2 or not all(map(str.isdecimal, values[::2])):
        raise ValueError("a sparse row must be {index value, index value}")
    row = dict(zip(map(int, values[::2]), values[1::2], strict=True))
    if max(row, default=0) >= width:
        raise ValueError(f"there is no attribute {max(row)}; they are numbered from 0 to {width - 1}")
    return row

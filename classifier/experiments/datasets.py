"""A recipe's data, as texts or as a ready matrix, cut into training, development and test rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_files

from classifier.corpus.arff import read_matching
from classifier.corpus.document import Document
from classifier.corpus.labelling import infer_taxonomy, read_labelled, read_taxonomy, respell
from classifier.corpus.reuters import modapte
from classifier.errors import InputError
from classifier.experiments.recipe import Data
from classifier.taxonomy import Sector, Taxonomy
from classifier.training.measures import Flags, indicator
from classifier.training.sampling import Rows

#: For each file a matrix and its labels' indicators, and the labels' names.
Matrices = tuple[list[tuple[sparse.csr_matrix, Flags]], Sequence[str]]


@dataclass(frozen=True)
class Dataset:
    """It has `documents` or a `matrix`. `training` and `development` have no row in common."""

    taxonomy: Taxonomy
    y: Flags
    documents: list[Document] | None
    matrix: sparse.csr_matrix | None
    training: Rows
    development: Rows
    test: Rows
    #: Rows whose features a semi-supervised method may see.
    unlabelled: Rows = field(default_factory=lambda: np.empty(0, np.intp))

    def texts(self, rows: Rows | None = None) -> list[Document]:
        if self.documents is None:
            raise InputError("it needs articles, and the data is a matrix of features")
        return self.documents if rows is None else [self.documents[row] for row in rows]


def _read_svmlight(paths: Sequence[Path]) -> Matrices:
    try:
        loaded = load_svmlight_files(list(map(str, paths)), multilabel=True, dtype=np.float32)
    except ValueError as error:
        raise InputError(f"{', '.join(map(str, paths))}: not in the SVMlight format: {error}") from error
    label_sets = [[[f"{label:g}" for label in row] for row in part] for part in loaded[1::2]]
    labels = sorted({label for part in label_sets for row in part for label in row})
    matrices = (sparse.csr_matrix((x.data, x.indices, x.indptr), shape=x.shape) for x in loaded[::2])
    return [(x, indicator(part, labels)) for x, part in zip(matrices, label_sets, strict=True)], labels


def _read_arff(paths: Sequence[Path]) -> Matrices:
    tables = read_matching(paths)
    return [(table.x, table.y) for table in tables], tables[0].labels


MATRIX_READERS: dict[str, Callable[[Sequence[Path]], Matrices]] = {
    ".svm": _read_svmlight,
    ".arff": _read_arff,
}


def load_dataset(data: Data, folder: Path, seed: int, notes: list[str]) -> Dataset:
    given = {"train": data.train, "development": data.development, "test": data.test}
    paths = {part: folder / Path(name).expanduser() for part, name in given.items() if name}
    documents, matrix = None, None
    if reader := MATRIX_READERS.get(Path(data.train.lower().removesuffix(".gz")).suffix):
        read, labels = reader(list(paths.values()))
        sizes = {part: len(y) for part, (_, y) in zip(paths, read, strict=True)}
        matrix, y = sparse.csr_matrix(sparse.vstack([x for x, _ in read])), np.vstack([y for _, y in read])
        taxonomy = Taxonomy(tuple(Sector(label, label) for label in labels))
    else:
        parts = _read_parts(data, paths, notes)
        sizes = {part: len(articles) for part, articles in parts.items()}
        documents = list(chain.from_iterable(parts.values()))
        taxonomy = infer_taxonomy(documents, read_taxonomy(folder / data.taxonomy) if data.taxonomy else None)
        documents = respell(documents, taxonomy)
        y = taxonomy.indicators([document.labels or () for document in documents])
    return Dataset(taxonomy, y, documents, matrix, *_split(data, sizes, seed))


def _read_parts(data: Data, paths: dict[str, Path], notes: list[str]) -> dict[str, list[Document]]:
    if data.split == "modapte":
        return dict(zip(("train", "test"), modapte(paths["train"]), strict=True))
    parts = {part: read_labelled([path], notes) for part, path in paths.items()}
    if data.only_with_labels:
        parts = {part: [d for d in documents if d.labels] for part, documents in parts.items()}
    if data.split == "date":
        parts["train"] = [parts["train"][row] for row in date_order(parts["train"])]
    return parts


def date_order(documents: Sequence[Document]) -> Rows:
    if undated := [document.id for document in documents if not document.published]:
        raise InputError(f"putting the articles in order needs every one's date, and {undated[0]!r} has none")
    return np.argsort([d.published.timestamp() for d in documents if d.published], kind="stable")


def _split(data: Data, sizes: dict[str, int], seed: int) -> tuple[Rows, Rows, Rows]:
    """The parts that have no file of their own come from the end of the training rows."""
    ends = np.cumsum(list(sizes.values()))
    rows = {part: np.arange(end - size, end) for (part, size), end in zip(sizes.items(), ends, strict=True)}
    if data.split == "random":
        np.random.default_rng(seed).shuffle(rows["train"])
    for part, share in (("test", data.test_share), ("development", data.development_share)):
        if part not in rows:
            rows["train"], rows[part] = np.split(rows["train"], [round(len(rows["train"]) * (1 - share))])
    if min(map(len, rows.values())) < 2:
        raise InputError(f"{data.train} has too few rows to split into training, development and test sets")
    return np.sort(rows["train"]), np.sort(rows["development"]), np.sort(rows["test"])

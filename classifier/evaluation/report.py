"""Scorecards as a table, as JSON and as one self-contained HTML page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

import jinja2
import msgspec

from classifier.errors import InputError
from classifier.evaluation import charts
from classifier.evaluation.curves import Curve, curve_pictures
from classifier.evaluation.scorecard import Scorecard

_JSON_OPENING = b'{\n  "report":'
# With more results than this, the page has only the tables; the JSON still has everything.
_MOST_DETAILED = 40
_COLUMNS = {
    "micro_precision": "micro-P",
    "micro_recall": "micro-R",
    "micro_f1": "micro-F1",
    "macro_precision": "macro-P",
    "macro_recall": "macro-R",
    "macro_f1": "macro-F1",
    "jaccard": "Jaccard",
    "hamming_loss": "Hamming",
    "zero_one_loss": "0/1 loss",
}


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]
    #: The number of leading columns that hold words, not numbers.
    words: int = 1


@dataclass
class Report:
    title: str
    scorecards: list[Scorecard] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    pictures: list[charts.Picture] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)

    def table(self, keys: Sequence[str] = tuple(_COLUMNS)) -> tuple[list[str], list[list[str]]]:
        """A row a system, with rows under it for its levels and its resampled test sets."""
        rows = []
        for card in self.scorecards:
            rows.append([card.name, *(_number(key, card.measures[key]) for key in keys)])
            for level, values in card.levels.items():
                rows.append([f"· level {level}", *(_number(key, values[key]) for key in keys)])
            for kind, spreads in card.test_sets.items():
                rows.append([f"· {kind}", *(_number(key, spreads[key][0]) for key in keys)])
        return ["", *(_COLUMNS[key] for key in keys)], rows

    def html(self) -> str:
        source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
        overview = [charts.comparison(self.scorecards)] if 1 < len(self.scorecards) <= _MOST_DETAILED else []
        sections = [
            (card, [charts.f1_by_size(card), *([charts.reliability(card)] if card.calibration else [])])
            for card in (self.scorecards if len(self.scorecards) <= _MOST_DETAILED else ())
        ]
        overview += [*curve_pictures(self.curves), *self.pictures]
        return template.render(report=self, overview=overview, sections=sections)

    def write(self, page: Path) -> None:
        """The page, and the JSON beside it under the same name."""
        check_page_name(page)
        page.parent.mkdir(parents=True, exist_ok=True)
        record = {"report": 1, "title": self.title, "notes": self.notes, "results": self.scorecards}
        record |= {"tables": self.grids, "curves": self.curves}
        page.with_suffix(".json").write_bytes(msgspec.json.format(msgspec.json.encode(record)))
        page.write_text(self.html(), encoding="utf-8")


def check_page_name(page: Path) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, and {page} does not")
    beside = page.with_suffix(".json")
    if beside.exists() and not beside.read_bytes().startswith(_JSON_OPENING):
        raise InputError(f"the report's JSON would replace {beside}, which is no report; choose another name")


def _number(key: str, value: float) -> str:
    return f"{value:.4f}" if key == "hamming_loss" else f"{value:.3f}"

"""What `train`, `evaluate`, `labels` and `experiment` share: options, progress bars and reports."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from classifier.evaluation.report import Report
    from classifier.training.parallel import Progress

Corpora = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Labelled articles: files or folders.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Processes to use. Default: every core, for a large job.")
]
Dask = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's cluster.")]
MapFile = Annotated[
    Path | None,
    typer.Option("--map", metavar="FILE", help="Merge, rename or drop labels by this table first."),
]
ReportPage = Annotated[
    Path | None,
    typer.Option("--report", metavar="FILE.html", help="Where to write the report, with its JSON beside it."),
]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def progress_bars() -> "Iterator[Progress]":
    """Bars on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        tasks = {}

        def show(step: str, done: int, total: int) -> None:
            if step not in tasks:
                tasks[step] = bars.add_task(step)
            bars.update(tasks[step], completed=done, total=total)

        yield show


def _progress_lines(every_seconds: float = 10) -> "Progress":
    from time import monotonic

    last = monotonic()

    def show(step: str, done: int, total: int) -> None:
        nonlocal last
        if monotonic() - last >= every_seconds:
            last = monotonic()
            say(f"{step}: {done:,} of {total:,}")

    return show


def report_page(chosen: Path | None, home: Path, name: str) -> Path:
    """Checked before the long work. With no choice, a new file in the home folder."""
    from datetime import datetime

    from classifier.evaluation.report import check_page_name

    page = chosen or home / "reports" / f"{name}-{datetime.now():%Y%m%d-%H%M%S}.html"
    check_page_name(page)
    page.parent.mkdir(parents=True, exist_ok=True)
    return page


def print_grids(report: "Report") -> None:
    for grid in report.grids:
        print(f"\n{printable(grid.title)}")
        print_table(grid.header, grid.rows)


def publish(report: "Report", page: Path, json: bool) -> None:
    if json:
        for card in report.scorecards:
            print_json(card)
    else:
        print_table(*report.table())
        print_grids(report)
    for note in report.notes:
        say(note)
    report.write(page)
    say(f"Wrote {page} and {page.with_suffix('.json').name}")

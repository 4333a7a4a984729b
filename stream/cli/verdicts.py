"""What `rebuild` and `model show` print about a candidate: the gate's verdict, and what it changed."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from stream.terminal import print_table, printable

if TYPE_CHECKING:
    from classifier.learning.verdict import Changes, Figures
    from stream.models.store import Entry
    from stream.rebuild.outcome import Outcome

_SHOWN_CHANGES = 25


def print_report(
    header: Sequence[str], rows: list[tuple[str, str]], record: "Entry | Outcome | None"
) -> None:
    if record and (verdict := record.verdict):
        learned = ", ".join(
            f"{name.replace('_', ' ')} {count:,}" for name, count in record.counts.items() if count
        )
        rows = [
            *rows,
            ("gate", f"{'passed' if verdict.passed else 'refused'}: {verdict.reason}"),
            *_figures(verdict.figures),
            *(("set aside", f"{s.batch} ({s.articles:,} articles): {s.reason}") for s in record.set_aside),
            ("evidence", learned or "none"),
            *_changes(record.changes),
        ]
    print_table([printable(cell) for cell in header], rows)


def _figures(figures: "Figures") -> Iterator[tuple[str, str]]:
    for name, articles, own, best in (
        ("anchor F1", figures.anchor_articles, figures.anchor_f1, figures.best_anchor_f1),
        ("held-out F1", figures.held_out_articles, figures.held_out_f1, figures.best_held_out_f1),
    ):
        if own is not None and best is not None:
            yield name, f"{own:.3f} on {articles:,} articles; the best before was {best:.3f}"
    if figures.swing is not None:
        share = f"{figures.swing:.1%} of {figures.recent_articles:,} recent articles"
        yield "swing", f"{share} change sectors by their text alone"


def _changes(changes: "Changes") -> Iterator[tuple[str, str]]:
    def listed(sectors: Sequence[str]) -> str:
        finest = (s for s in sectors if not any(other.startswith(f"{s}.") for other in sectors))
        return ", ".join(finest) or "no main sector"

    for name, lines in {
        "new company": [f"{c.name}: {listed(c.after)}" for c in changes.new_companies],
        "moved": [f"{c.name}: {listed(c.before)} -> {listed(c.after)}" for c in changes.moved_companies],
        "dropped": [company.name for company in changes.dropped_companies],
        "new alias": list(changes.new_aliases),
        "new descriptor": list(changes.new_descriptors),
    }.items():
        yield from ((name, line) for line in lines[:_SHOWN_CHANGES])
        if len(lines) > _SHOWN_CHANGES:
            yield name, f"and {len(lines) - _SHOWN_CHANGES:,} more, which --json lists"

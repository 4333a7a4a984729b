"""Methods by data sets, with published figures beside the measured ones."""

from collections.abc import Mapping, Sequence

from classifier.evaluation.curves import Curve
from classifier.evaluation.report import Grid
from classifier.evaluation.scorecard import Scorecard
from classifier.experiments.recipe import Recipe


def online_grids(curves: Sequence[Curve]) -> list[Grid]:
    """The last point of each test-then-train curve."""
    rows = [
        [
            f"{curve.data}: {curve.method}" if curve.data else curve.method,
            f"{p.jaccard:.3f}",
            f"{p.micro_f1:.3f}",
            f"{p.seconds:.1f}",
        ]
        for curve in curves
        if curve.kind == "online"
        for p in curve.points[-1:]
    ]
    return [Grid("Test-then-train", ["", "Jaccard", "micro-F1", "seconds"], rows)] if rows else []


def grids(recipe: Recipe, cards: Mapping[tuple[str, str], Scorecard]) -> list[Grid]:
    """One for each `table` that the methods name. `cards` is keyed by data set and method."""

    def cell(data: str, method: str) -> str:
        card, published = cards.get((data, method)), recipe.method(method).published.get(data)
        measured = f"{card.measures[recipe.measure]:.3f}" if card else "–"
        return measured if published is None else f"{measured} ({published:.3f})"

    made = []
    for table in dict.fromkeys(method.table for method in recipe.methods if method.table):
        methods = [m for m in recipe.methods if m.table == table and any(key[1] == m.name for key in cards)]
        names = [d.name for d in recipe.data if any((d.name, m.name) in cards for m in methods)]
        if methods:
            legend = ", published figures in brackets" if any(m.published for m in methods) else ""
            rows = [[method.name, *(cell(name, method.name) for name in names)] for method in methods]
            made.append(Grid(f"{table} ({recipe.measure}{legend})", ["", *names], rows))
    return made

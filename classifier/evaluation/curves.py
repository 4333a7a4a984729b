"""Learning curves, and their pictures."""

from collections.abc import Sequence
from itertools import cycle
from typing import Literal

from msgspec import Struct

from classifier.evaluation.charts import Picture, new_axes, picture


class Point(Struct, frozen=True):
    rows: int
    jaccard: float
    micro_f1: float
    seconds: float


class Curve(Struct, frozen=True):
    kind: Literal["learning", "online"]
    data: str
    method: str
    points: list[Point]


_CHARTS = {
    "learning": (
        ("jaccard", "Jaccard", "Accuracy on the test set, by training size."),
        ("seconds", "seconds to build", "Build time, by training size."),
    ),
    "online": (
        ("jaccard", "Jaccard so far", "Test-then-train accuracy, in time order."),
        ("seconds", "seconds of learning so far", "The time spent on updates or on fitting again."),
    ),
}


def curve_pictures(curves: Sequence[Curve]) -> list[Picture]:
    """For each data set and kind of curve, one of accuracy and one of time."""
    pictures = []
    for data, kind in dict.fromkeys((curve.data, curve.kind) for curve in curves):
        own = [curve for curve in curves if (curve.data, curve.kind) == (data, kind)]
        for key, title, caption in _CHARTS[kind]:
            axes = new_axes(4.6, 3.2 + 0.1 * len(own))
            lines = []
            for curve, mark in zip(own, cycle("os^Dv<>")):
                rows, values = zip(
                    *((point.rows, getattr(point, key)) for point in curve.points), strict=True
                )
                lines += axes.plot(rows, values, f"{mark}-", ms=4)
            axes.set(ylabel=title, xlabel="training rows" if kind == "learning" else "rows seen")
            axes.set(xscale="log" if kind == "learning" else "linear")
            axes.set(yscale="log" if key == "seconds" else "linear")
            if kind == "online":
                axes.locator_params("x", nbins=5)
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.yaxis.set_major_formatter("{x:g}")
            names = [curve.method[:32].replace("$", r"\$") for curve in own]
            axes.legend(
                lines, names, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=8
            )
            pictures.append(picture(f"{data}: {caption}" if data else caption, axes))
    return pictures

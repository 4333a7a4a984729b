"""The report's pictures."""

import base64
import io
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from classifier.evaluation.scorecard import Scorecard

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, GREY = "#2166ac", "#d6722b", "#8a8f98"


class Picture(Struct, frozen=True):
    caption: str
    #: A `data:` address, so that the report is one file.
    source: str
    #: It takes the page's whole width.
    wide: bool = False


def new_axes(width: float = 4.6, height: float = 3.4) -> "Axes":
    from matplotlib.figure import Figure  # `train` often draws nothing.

    axes = Figure(figsize=(width, height), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    return axes


def picture(caption: str, axes: "Axes") -> Picture:
    from matplotlib import rc_context

    figure, buffer = axes.get_figure(root=True), io.BytesIO()
    assert figure is not None
    # Text stays text, so the browser draws it, in any script.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
    return Picture(caption, source, wide=bool(figure.get_figwidth() > 6))


def comparison(cards: Sequence[Scorecard]) -> Picture:
    axes = new_axes(9, 1.2 + 0.32 * len(cards))
    places = np.arange(len(cards))
    for key, label, colour, shift in (
        ("micro_f1", "micro-F1", BLUE, -0.15),
        ("macro_f1", "macro-F1", ORANGE, 0.15),
    ):
        lows, highs = zip(*(card.intervals[key] for card in cards), strict=True)
        axes.hlines(places + shift, lows, highs, color=colour)
        axes.plot([card.measures[key] for card in cards], places + shift, "o", color=colour, label=label)
    axes.set_yticks(places, [card.name[:50] for card in cards], parse_math=False)
    axes.set_ylim(len(cards) - 0.5, -0.5)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return picture("F1 of each method, with 95% intervals.", axes)


def reliability(card: Scorecard) -> Picture:
    axes = new_axes()
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    axes.plot([b.score for b in card.calibration], [b.share for b in card.calibration], "o-", color=BLUE)
    for b in card.calibration:
        offset = (0, -14 if b.share > 0.9 else 7)
        axes.annotate(
            f"{b.cases:,}", (b.score, b.share), offset, textcoords="offset points", ha="center", size=7
        )
    axes.set(xlabel="score", ylabel="share that is right", xlim=(-0.03, 1.05), ylim=(-0.03, 1.03))
    caption = f"Calibration from 0.01 up, with the number of cases. Mean gap {card.calibration_error:.3f}."
    return picture(caption, axes)


def f1_by_size(card: Scorecard) -> Picture:
    axes = new_axes()
    sectors = [sector for sector in card.sectors if sector.articles]
    axes.scatter([s.articles for s in sectors], [s.f1 for s in sectors], color=BLUE, alpha=0.6, linewidths=0)
    axes.set(xscale="log", xlabel="test articles with the label", ylabel="F1", ylim=(-0.03, 1.03))
    axes.set_xlim(0.8, max([10, *(1.5 * sector.articles for sector in sectors)]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return picture("Each label's F1 against its size.", axes)

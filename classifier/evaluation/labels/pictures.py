"""The dendrogram of labels, and the scatter of articles on their principal components."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list
from sklearn.preprocessing import normalize

from classifier.evaluation.charts import GREY, Picture, new_axes, picture
from classifier.multilabel.base import Matrix
from classifier.multilabel.pca import Projection
from classifier.training.measures import Flags
from classifier.training.sampling import random_pool

_SCATTERED_LABELS = 6
_ROWS_A_LABEL = 250


def dendrogram(linkage: NDArray[np.float64], labels: Sequence[str], groups: Sequence[int]) -> Picture:
    """Thesis figure 4. A branch inside one of the `groups` has that group's colour."""
    order: list[int] = leaves_list(linkage).tolist()
    axes = new_axes(9, 0.8 + 0.19 * len(labels))
    colours = {
        group: f"C{(0, 1, 2, 3, 4, 5, 6, 9)[n % 8]}"
        for n, group in enumerate(dict.fromkeys(groups[i] for i in order))
    }
    nodes = [
        (0.0, float(place), colours[group]) for place, group in zip(np.argsort(order), groups, strict=True)
    ]
    group_of: list[int | None] = list(groups)
    for left, right, height, _ in linkage:
        (x0, y0, colour), (x1, y1, _) = nodes[int(left)], nodes[int(right)]
        together = group_of[int(left)] is not None and group_of[int(left)] == group_of[int(right)]
        axes.plot(
            [x0, height, height, x1], [y0, y0, y1, y1], color=colour if together else GREY, linewidth=1.2
        )
        nodes.append((height, (y0 + y1) / 2, colour))
        group_of.append(group_of[int(left)] if together else None)
    axes.set_yticks(range(len(order)), [labels[i][:50] for i in order], parse_math=False, size=9)
    axes.set(xlabel="cosine distance", ylim=(len(order) - 0.4, -0.6))
    axes.set_xlim(left=-0.01)
    axes.grid(axis="y", visible=False)
    axes.tick_params(axis="x", top=True, labeltop=True)
    return picture("Labels clustered by their articles. A colour is a proposed level-I group.", axes)


def pca_scatter(x: Matrix, y: Flags, labels: Sequence[str], title: str = "") -> Picture:
    """Thesis figures 15 to 18, for the commonest labels. A row with several is drawn as its rarest."""
    sizes = y.sum(axis=0)
    shown = np.argsort(-sizes, kind="stable")[: min(_SCATTERED_LABELS, np.count_nonzero(sizes))][::-1]
    # Equal samples, or the components would describe only the largest label.
    samples = [own[random_pool(len(own), _ROWS_A_LABEL)] for own in map(np.flatnonzero, y.T[shown])]
    rows = np.unique(np.concatenate([np.empty(0, np.intp), *samples]))
    axes = new_axes(9, 5)
    if len(rows):
        # Without unit rows, the first component is only an article's length.
        x = normalize(x[rows])
        points, drawn_as = Projection().fit(x, 2).transform(x), y[rows][:, shown].argmax(axis=1)
        dots = [
            axes.scatter(
                points[drawn_as == n, 0],
                points[drawn_as == n, 1],
                s=12,
                alpha=0.6,
                linewidths=0,
                marker="os^Dv<"[n],
            )
            for n in reversed(range(len(shown)))
        ]
        names = [labels[label][:30].replace("$", r"\$") for label in shown[::-1]]
        axes.legend(dots, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, markerscale=2)
    axes.set(xlabel="first principal component", ylabel="second principal component")
    caption = "Articles of the commonest labels, on their first two principal components."
    return picture(f"{title}: {caption}" if title else caption, axes)

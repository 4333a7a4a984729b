"""What `sectorwire labels` finds in a label set, and how it is reported."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from classifier.evaluation.labels import merges
from classifier.evaluation.labels.confusion import ConfusablePair, confusable_pairs
from classifier.evaluation.labels.pictures import dendrogram, pca_scatter
from classifier.evaluation.labels.reading import LabelledSample
from classifier.evaluation.report import Grid, Report
from classifier.multilabel.label_tree import label_linkage, label_vectors
from classifier.training.linear import fit_linear
from classifier.training.own import FEWEST_ARTICLES, FEWEST_EXAMPLES
from classifier.training.parallel import Progress, no_progress

_SHOWN_PAIRS = 20
# One mistake each way can score 1, and says nothing.
_SHOWN_FROM_MISTAKES = 4


@dataclass(frozen=True)
class Analysis:
    source: LabelledSample
    confusable: list[ConfusablePair] = field(default_factory=list)
    merged: list[merges.Merge] = field(default_factory=list)
    #: SciPy's linkage matrix over the source's labels, and each label's group.
    linkage: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 4)))
    groups: list[int] = field(default_factory=list)

    @property
    def level_one(self) -> dict[str, list[str]]:
        """The groups of two labels or more that remain after merging, each named for its largest."""
        gone = {merge.label for merge in self.merged} | set(self.source.parents.values())
        members = defaultdict(list)
        for label, group in zip(self.source.labels, self.groups, strict=False):
            if label not in gone:
                members[group].append(label)
        return {f"{labels[0]} group": labels for labels in members.values() if len(labels) > 1}

    def record(self) -> dict[str, Any]:
        return asdict(self.source.statistics) | {
            "confusable": self.confusable,
            "merges": self.merged,
            "level_one": self.level_one,
            "dendrogram": {"labels": self.source.labels, "linkage": self.linkage.tolist()},
        }

    def map_rows(self, with_level_one: bool) -> Iterator[tuple[str, str, str, int, str]]:
        merge_of = {merge.label: (merge.into, merge.reason) for merge in self.merged}
        groups = self.level_one if with_level_one else {}
        parent_of = {label: name for name, labels in groups.items() for label in labels}
        for label, count in self.source.statistics.counts.items():
            into, reason = merge_of.get(label, ("", ""))
            yield label, into, parent_of.get(label, ""), count, reason

    def grids(self) -> list[Grid]:
        s = self.source.statistics
        summary = [
            f"{s.articles:,}",
            str(s.labels),
            f"{s.lcard:.3f}",
            f"{s.lden:.4f}",
            f"{s.dl:,}",
            f"{s.pdl:.3f}",
        ]
        pairs = [pair for pair in self.confusable if pair.mistakes >= _SHOWN_FROM_MISTAKES][:_SHOWN_PAIRS]
        grids = [
            Grid("Statistics", ["articles", "labels", "LCard", "LDen", "DL", "PDL"], [summary]),
            Grid(
                "Confusable pairs",
                ["label", "with", "score", "mistakes"],
                [[p.first, p.second, f"{p.score:.2f}", str(p.mistakes)] for p in pairs],
                words=2,
            ),
            Grid(
                "Suggested merges",
                ["label", "into", "reason"],
                [[m.label, m.into, m.reason] for m in self.merged],
                words=3,
            ),
            Grid(
                "Proposed level I",
                ["group", "labels"],
                [[name, ", ".join(own)] for name, own in self.level_one.items()],
                words=2,
            ),
        ]
        return [grid for grid in grids if grid.rows]

    def report(self, title: str, notes: list[str]) -> Report:
        source = self.source
        pictures = [dendrogram(self.linkage, source.labels, self.groups)] if len(self.linkage) else []
        pictures += [pca_scatter(source.x, source.y, source.labels)] if source.x.nnz else []
        return Report(title, notes=notes, pictures=pictures, grids=self.grids())


def analyse(
    source: LabelledSample,
    notes: list[str],
    groups: int | None = None,
    merge_below: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Analysis:
    """Mistakes are counted out of fold, since an SVM makes next to none on its own training articles."""
    x, y, labels, counts = source.x, source.y, source.labels, source.statistics.counts
    if rare := [label for label, count in counts.items() if count < FEWEST_EXAMPLES]:
        notes.append(
            f"Too rare to judge or learn, with fewer than {FEWEST_EXAMPLES} articles: {', '.join(rare)}."
        )
    if len(labels) < 2:
        return Analysis(source)
    links, pairs = [*merges.same_name(labels), *merges.always_together(y, labels)], []
    linkage, group_of = np.empty((0, 4)), list[int]()
    if x.nnz:
        vectors = label_vectors(x, y)
        linkage = label_linkage(vectors)
        group_of = merges.cut_into_groups(linkage, vectors, groups)
        links += merges.closer_than(merge_below, linkage, labels) if merge_below is not None else []
    if x.nnz and len(y) >= FEWEST_ARTICLES:
        fit = fit_linear(x, y, n_jobs=n_jobs, progress=progress)
        truth = y[fit.held_out_rows]
        pairs = confusable_pairs(truth, fit.held_out >= fit.thresholds, labels)
        links += merges.inseparable(pairs, truth, fit.held_out, labels)
    links = [(a, b, why) for a, b, why in links if source.parents.get(a) != b and source.parents.get(b) != a]
    merged = merges.choose_merges(links, counts)
    if not merged:
        notes.append("No labels are alike enough to suggest a merge.")
    return Analysis(source, pairs, merged, linkage, group_of)

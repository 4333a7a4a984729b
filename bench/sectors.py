"""The starter's sectors on each publisher, with no labels: level I, level II, noise and calibration."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import guardian, publishers
from classifier import Tagger
from classifier.corpus.labelling import known_cells
from classifier.starter.sources import starter_briefs
from classifier.training.measures import measure

#: What was right, and the score that it was given.
Curve = tuple[np.ndarray, np.ndarray]
#: Nearly all pairs of an article and a sector score below this, and would hide any error.
LEAST_SCORE = 0.1


@dataclass(frozen=True)
class Tags:
    scores: np.ndarray
    chosen: np.ndarray
    ids: list[list[str]]


def tag(tagger: Tagger, items: Sequence[dict], headline_only: bool = False) -> Tags:
    texts = [(item["title"], "" if headline_only else item["text"]) for item in items]
    decision = tagger.model.decide(tagger.model.batch(tagger.read(texts)))
    ids = np.array(tagger.model.taxonomy.ids)
    return Tags(decision.scores, decision.chosen, [ids[row].tolist() for row in decision.chosen])


def by_group(tagger: Tagger, scores: np.ndarray, group: Sequence[str]) -> np.ndarray:
    return scores[..., [tagger.model.taxonomy.columns[id] for id in group]].max(axis=-1)


def calibration_error(truth: np.ndarray, scores: np.ndarray) -> float:
    """The mean gap between a score and the share that is right, in bins a tenth wide."""
    kept = scores >= LEAST_SCORE
    gaps = np.bincount((10 * scores[kept]).astype(int), truth[kept] - scores[kept])
    return float(np.abs(gaps).sum() / kept.sum())


def show(name: str, count: int, figures: dict[str, float]) -> None:
    print(f"{name:38}{count:5} ", "  ".join(f"{key} {value:.3f}" for key, value in figures.items()))


def report_guardian(tagger: Tagger, part: str) -> Curve:
    articles, groups = guardian.load_articles(part), guardian.load_groups()
    whole, bare = tag(tagger, articles), tag(tagger, articles, headline_only=True)
    truth = np.array([[name in article["labels"] for name in groups] for article in articles])
    for name, tags, since in (
        ("guardian", whole, "0"),
        ("guardian since 2025", whole, "2025"),
        ("guardian, headline only", bare, "0"),
    ):
        rows = [row for row, article in enumerate(articles) if article["published"] >= since]
        figures = guardian.score([articles[row] for row in rows], [tags.ids[row] for row in rows])
        scores = np.column_stack([by_group(tagger, tags.scores[rows], group) for group in groups.values()])
        show(name, len(rows), figures | {"calibration_error": calibration_error(truth[rows], scores)})
    return truth, np.column_stack([by_group(tagger, whole.scores, group) for group in groups.values()])


def report_publisher(tagger: Tagger, name: str, part: str) -> Curve:
    """A section says only which sectors are allowed, so calibration is that of each item's best sector."""
    taxonomy, items = tagger.model.taxonomy, publishers.load_items(name, part)
    tags = tag(tagger, items)
    scores = tags.scores * taxonomy.is_level_one
    best = scores.argmax(axis=1)
    truth = np.array(
        [taxonomy.ids[c] in item["sectors_allowed"] for c, item in zip(best, items, strict=True)]
    )
    curve = truth, scores.max(axis=1)
    show(
        name, len(items), publishers.score(items, tags.ids) | {"calibration_error": calibration_error(*curve)}
    )
    return curve


def report_general_news(tagger: Tagger, part: str) -> None:
    items = publishers.load_general_news(part)
    shares = {
        name: tag(tagger, items, headline_only).chosen.any(axis=1).mean()
        for name, headline_only in (("tagged", False), ("headline_only_tagged", True))
    }
    show("wikinews, unlabelled", len(items), shares)


def report_level_two(tagger: Tagger, name: str, items: Sequence[dict]) -> Curve:
    """An item labelled only at level I says nothing about that sector's children."""
    taxonomy, tags = tagger.model.taxonomy, tag(tagger, items)
    truth = taxonomy.indicators([item["sectors"] for item in items])
    judged = known_cells(truth, taxonomy) & ~taxonomy.is_level_one
    values = measure(truth & judged, tags.chosen & judged)
    curve = truth[judged], tags.scores[judged]
    figures = {key: values[key] for key in ("micro_f1", "micro_precision", "micro_recall")}
    show(f"level II, {name}", len(items), figures | {"calibration_error": calibration_error(*curve)})
    return curve


def draw(curves: dict[str, Curve], path: Path) -> None:
    from matplotlib.figure import Figure
    from sklearn.calibration import calibration_curve

    axes = Figure(figsize=(5, 4.6), layout="constrained").subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", label="perfect")
    for name, (truth, predicted) in curves.items():
        right, said = calibration_curve(truth.ravel(), predicted.ravel(), n_bins=6)
        axes.plot(said, right, marker="o", label=name)
    axes.set(xlabel="Score", ylabel="Share that carry the label", title="Calibration of the starter model")
    axes.legend(frameon=False)
    axes.figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--plot", type=Path, help="where to write the calibration plot")
    arguments = parser.parse_args()
    tagger, part = Tagger.starter(), arguments.part

    curves = {"guardian": report_guardian(tagger, part)}
    curves |= {name: report_publisher(tagger, name, part) for name in publishers.OTHERS}
    report_general_news(tagger, part)
    items = publishers.load_level_two(part)
    for name in ("guardian", *publishers.OTHERS):
        report_level_two(tagger, name, [item for item in items if item["publisher"] == name])
    curves["level II, all four"] = report_level_two(tagger, "all four", items)
    briefs = [{"title": b.title, "text": b.text, "sectors": b.labels} for b in starter_briefs(part)]
    report_level_two(tagger, "model-written briefs", briefs)
    if arguments.plot:
        draw(curves, arguments.plot)


if __name__ == "__main__":
    main()

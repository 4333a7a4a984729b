"""The starter's sectors on data that chose none of its settings, and the calibration of its scores."""

import argparse
from pathlib import Path

import numpy as np

from bench import guardian
from classifier import Tagger
from classifier.starter.sources import starter_briefs
from classifier.training.measures import measure


def scores(tagger: Tagger, articles: list[tuple[str, str]]) -> tuple[np.ndarray, np.ndarray]:
    decision = tagger.model.decide(tagger.model.batch(tagger.read(articles)))
    return decision.scores, decision.chosen


def draw(curves: dict[str, tuple[np.ndarray, np.ndarray]], path: Path) -> None:
    from matplotlib.figure import Figure
    from sklearn.calibration import calibration_curve

    axes = Figure(figsize=(5, 4.6), layout="constrained").subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", label="perfect")
    for name, (truth, predicted) in curves.items():
        right, said = calibration_curve(truth.ravel(), predicted.ravel(), n_bins=8)
        axes.plot(said, right, marker="o", label=name)
    axes.set(xlabel="Score", ylabel="Share that carry the label", title="Calibration of the starter model")
    axes.legend(frameon=False)
    axes.figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--plot", type=Path, help="where to write the calibration plot")
    arguments = parser.parse_args()
    tagger = Tagger.starter()
    taxonomy = tagger.model.taxonomy
    ids, second = np.array(taxonomy.ids), ~taxonomy.is_level_one

    articles, groups = guardian.load_articles(arguments.part), guardian.load_groups()
    news_scores, chosen = scores(tagger, [(article["title"], article["text"]) for article in articles])
    for name, since in (("Guardian", "0"), ("Guardian since 2025", "2025")):
        rows = [row for row, article in enumerate(articles) if article["published"] >= since]
        figures = guardian.score([articles[row] for row in rows], [ids[chosen[row]] for row in rows])
        print(
            f"{name}, {len(rows)} articles:",
            "  ".join(f"{key} {value:.3f}" for key, value in figures.items()),
        )
    by_group = [
        news_scores[:, [taxonomy.columns[id] for id in group]].max(axis=1) for group in groups.values()
    ]
    labelled = np.array([[name in article["labels"] for article in articles] for name in groups])

    briefs = starter_briefs(arguments.part)
    truth = taxonomy.indicators([brief.labels for brief in briefs])
    brief_scores, chosen = scores(tagger, [(brief.title, brief.text) for brief in briefs])
    f1 = measure(truth[:, second], chosen[:, second])["micro_f1"]
    noise = chosen[~truth.any(axis=1)].any(axis=1).mean()
    print(f"Briefs, {len(briefs)}: level-II micro_f1 {f1:.3f}  non_business_tagged {noise:.3f}")

    if arguments.plot:
        curves = {
            "Guardian groups": (labelled, np.array(by_group)),
            "Briefs, level II": (truth[:, second], brief_scores[:, second]),
        }
        draw(curves, arguments.plot)


if __name__ == "__main__":
    main()

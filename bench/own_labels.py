"""`train` with no options on the Guardian's groups: the earlier 70% of the articles teach, the rest test."""

import argparse
from collections.abc import Sequence

from bench.guardian import FOLDER, half
from classifier.corpus import Document, read_corpus
from classifier.evaluation.scorecard import Scorecard, score
from classifier.evaluation.systems import model_predictions
from classifier.experiments.datasets import date_order
from classifier.model.file import Model
from classifier.training.own import train_model

CORPUS = FOLDER / "labelled.jsonl.gz"


def show(name: str, model: Model, test: Sequence[Document]) -> Scorecard:
    card = score(name, model_predictions(model, test, []))
    figures = (
        "{} {:.3f} ({:.3f} to {:.3f})".format(key, card.measures[key], *card.intervals[key])
        for key in ("micro_f1", "macro_f1")
    )
    print(
        f"{name}, {len(test):,} articles",
        *figures,
        f"calibration error {card.calibration_error:.3f}",
        sep="; ",
    )
    return card


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=0.7, help="of the articles to train on")
    share = parser.parse_args().share
    corpus = list(read_corpus(CORPUS))
    documents = [corpus[row] for row in date_order(corpus)]
    cut = round(len(documents) * share)
    model = train_model(documents[:cut]).model
    show("later articles", model, documents[cut:])
    # The starter's scores are features, and a few of its settings were chosen on the other half.
    show("of those, the half that chose nothing", model, [d for d in documents[cut:] if half(d.id) == "test"])


if __name__ == "__main__":
    main()

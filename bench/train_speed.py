"""Training time and F1 on Reuters-21578 beside the peers, each on one core.

A time covers the way from the articles' text to a saved model, without imports. Omikuji is the library behind
Annif's backend, here on scikit-learn's much quicker tokeniser. For Annif itself, install `annif[omikuji]` in
an environment of its own, and give its command as --annif.
"""

import argparse
import pickle
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import omikuji
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from bench.annif_peer import BONSAI_BIGRAMS, PARABEL, Annif
from bench.reuters import FOLDER
from classifier.corpus.reuters import modapte
from classifier.model.file import save_model
from classifier.starter.cache import starter_model
from classifier.tagger import Tagger
from classifier.training.measures import indicator, measure
from classifier.training.own import train_model
from classifier.training.thresholds import global_threshold


def texts(documents):
    return [f"{document.title}\n{document.text}" for document in documents]


def vectoriser():
    return TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, stop_words="english")


def ours(train, y, labels, folder):
    model = train_model(train, n_jobs=1).model
    save_model(model, folder / "model")

    def predict(test):
        taggings = Tagger(model).tag_many((document.title, document.text) for document in test)
        return indicator([[sector.id for sector in tagging.sectors] for tagging in taggings], labels)

    return predict


def scikit_learn(train, y, labels, folder):
    """Five folds, as by default. A label with fewer examples than that gets a plain SVM."""
    terms = vectoriser()
    x, common = terms.fit_transform(texts(train)), y.sum(axis=0) >= 5
    calibrated = OneVsRestClassifier(CalibratedClassifierCV(LinearSVC(), ensemble=False)).fit(x, y[:, common])
    plain = OneVsRestClassifier(LinearSVC()).fit(x, y[:, ~common])
    (folder / "model").write_bytes(pickle.dumps((terms, calibrated, plain)))

    def predict(test):
        vectors, predicted = terms.transform(texts(test)), np.zeros((len(test), len(labels)), bool)
        predicted[:, common], predicted[:, ~common] = calibrated.predict(vectors), plain.predict(vectors)
        return predicted

    return predict


def omikuji_trees(train, y, labels, folder):
    terms = vectoriser()
    x = terms.fit_transform(texts(train))
    path = folder / "train.txt"
    with path.open("wb") as file:
        file.write(f"{x.shape[0]} {x.shape[1]} {len(labels)}\n".encode())
        dump_svmlight_file(x, y.astype(int), file, multilabel=True)
    path.write_text(path.read_text().replace(" \n", "\n"))
    model = omikuji.Model.train_on_data(str(path), omikuji.Model.default_hyper_param(), n_threads=1)
    model.save(str(folder / "model"))
    (folder / "terms").write_bytes(pickle.dumps(terms))

    def predict(test):
        scores = np.zeros((len(test), len(labels)))
        for row, vector in zip(scores, terms.transform(texts(test)), strict=True):
            for label, value in model.predict(list(zip(vector.indices, vector.data, strict=True)), top_k=20):
                row[label] = value
        return scores

    return predict


def show(name, seconds, predicted, truth):
    """A system that gives scores and no threshold is granted the best one for the test set."""
    if predicted.dtype != bool:
        predicted = predicted >= global_threshold(predicted, truth, "micro-f1")
    result = measure(truth, predicted)
    print(f"{name:<22} {seconds:5.1f} s of CPU, F1 {result['micro_f1']:.3f} / {result['macro_f1']:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, help="train on only so many")
    parser.add_argument("--annif", metavar="COMMAND", help="also run this Annif")
    options = parser.parse_args()
    train, test = modapte(FOLDER)
    train = train[: options.articles]
    labels = sorted({label for document in test for label in document.labels})
    y, truth = (indicator([document.labels for document in part], labels) for part in (train, test))
    starter_model()
    warnings.filterwarnings("ignore", "Label .* is present in all")
    for system in (ours, scikit_learn, omikuji_trees):
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            start = time.process_time()
            predict = system(train, y, labels, Path(folder))
            seconds = time.process_time() - start
        show(system.__name__, seconds, predict(test), truth)
    if options.annif:
        for name, settings in (("annif_parabel", PARABEL), ("annif_bonsai_bigrams", BONSAI_BIGRAMS)):
            with tempfile.TemporaryDirectory() as folder:
                annif = Annif(options.annif, Path(folder), labels, settings)
                show(name, annif.train(train), annif.scores(test), truth)


if __name__ == "__main__":
    main()

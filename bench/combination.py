"""Let the ways of combining the starter's stages compete on development data, and fit the learned one.

Only the development half of the Guardian articles and the development briefs are read. `--write` stores the
weights, thresholds and Platt sigmoids in the starter's `combination.json`.
"""

import argparse

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from bench import guardian
from classifier import Tagger
from classifier.model import Model
from classifier.stages.combine import Pipeline, Union
from classifier.starter.compile import SETTINGS_FILE, FittedSettings, compile_starter
from classifier.starter.sources import starter_briefs, with_overlaps

LEVEL_ONE = """bias length bystander gate svm.margin svm.margin/rival svm.margin/child rote.companies
    rote.descriptors rote.share lexicon.density lexicon.density/rival lexicon.business lexicon.economy
    lexicon.none""".split()  # noqa: SIM905
LEVEL_TWO = """bias svm.margin svm.margin/lead rote.companies rote.descriptors rote.share/lead
    lexicon.density lexicon.density/lead""".split()  # noqa: SIM905
#: Below the 5% that is promised, since other data will differ.
MOST_NON_BUSINESS = 0.035
#: A general news stream has more non-business articles than this sample, and few as clean as the briefs.
NON_BUSINESS_WEIGHT, BRIEF_WEIGHT = 3.0, 0.3
THRESHOLDS = np.arange(0.2, 0.7, 0.01).round(2)


class Development:
    """The development articles as the model reads them, with their level-I truth."""

    def __init__(self, model: Model) -> None:
        self.model, self.taxonomy = model, model.taxonomy
        self.first = self.taxonomy.is_level_one
        tagger = Tagger(model)
        self.articles = guardian.load_articles("dev")
        self.news = model.batch(tagger.read([(a["title"], a["text"]) for a in self.articles]))
        briefs = starter_briefs("dev")
        self.briefs = model.batch(tagger.read([(brief.title, brief.text) for brief in briefs]))
        self.brief_truth = self.taxonomy.indicators([with_overlaps(brief.labels) for brief in briefs])
        self.news_truth, self.news_known = self._news_truth()

    def _news_truth(self) -> tuple[np.ndarray, np.ndarray]:
        """A group's label goes to its likeliest sector. Sectors in no group are known only off the desk."""
        likelihood = sum(stage.scores(self.news) for stage in self.model.stages.values())
        truth, known = np.zeros((2, *likelihood.shape), bool)
        for name, sectors in guardian.load_groups().items():
            members = np.array([self.taxonomy.columns[id] for id in sectors])
            labelled = np.array([name in article["labels"] for article in self.articles])
            best = np.arange(len(labelled)), members[likelihood[:, members].argmax(axis=1)]
            known[np.ix_(~labelled, members)] = known[best] = True
            truth[best] = labelled
        known[~truth.any(axis=1)] = True
        return truth[:, self.first], known[:, self.first]

    def fit(self, names: list[str], level: int) -> dict[str, float]:
        """Level I learns from articles and briefs; level II from the briefs' true parents alone."""
        columns = self.first if level == 1 else ~self.first
        known = np.ones_like(self.brief_truth) if level == 1 else self.brief_truth[:, self.taxonomy.roots]
        parts = [
            (self.briefs, self.brief_truth[:, columns], known[:, columns], BRIEF_WEIGHT if level == 1 else 1)
        ]
        parts += [(self.news, self.news_truth, self.news_known, 1)] if level == 1 else []
        x, y, weights = [], [], []
        for batch, truth, cells, weight in parts:
            inputs = self.model.combination.inputs(self.model.stages, batch, names, columns)
            x.append(np.column_stack([np.broadcast_to(v, truth.shape)[cells] for v in inputs.values()]))
            y.append(truth[cells])
            by_article = np.where(truth.any(axis=1, keepdims=True), weight, weight * NON_BUSINESS_WEIGHT)
            weights.append(np.broadcast_to(by_article, truth.shape)[cells])
        fitted = LogisticRegression(C=30, fit_intercept=False, max_iter=1000)
        fitted.fit(np.vstack(x), np.hstack(y), np.hstack(weights))
        return dict(zip(names, fitted.coef_[0].round(2).tolist(), strict=True))

    def news_score(self, chosen: np.ndarray) -> dict[str, float]:
        ids = np.array(self.taxonomy.ids)
        return guardian.score(self.articles, [ids[row & self.first] for row in chosen])

    def brief_score(self, chosen: np.ndarray) -> float:
        return f1_score(self.brief_truth[:, ~self.first].ravel(), chosen[:, ~self.first].ravel())

    def learned(self, level_one: list[str] = LEVEL_ONE, level_two: list[str] = LEVEL_TWO) -> Model:
        learned = replace(
            self.model.combination, level_one=self.fit(level_one, 1), level_two=self.fit(level_two, 2)
        )
        news, briefs = (learned.decide(self.model.stages, batch).scores for batch in (self.news, self.briefs))
        figures = {threshold: self.news_score(news >= threshold) for threshold in THRESHOLDS}
        quiet = [t for t in THRESHOLDS if figures[t]["non_business_tagged"] <= MOST_NON_BUSINESS]
        first = max(
            quiet or THRESHOLDS[-1:], key=lambda t: figures[t]["micro_f1"] + figures[t]["macro_f1"] / 2
        )
        parents = (briefs >= first)[:, self.taxonomy.roots]
        second = max(THRESHOLDS, key=lambda t: self.brief_score(parents & (briefs >= t)))
        return replace(self.model, combination=replace(learned, thresholds=(float(first), float(second))))

    def report(self, name: str, model: Model) -> None:
        news = self.news_score(model.decide(self.news).chosen)
        print(
            f"{name:34} micro {news['micro_f1']:.3f}  macro {news['macro_f1']:.3f}  non-business "
            f"{news['non_business_tagged']:.1%}  briefs level II {self.brief_score(model.decide(self.briefs).chosen):.3f}"
        )

    def thesis_models(self) -> dict[str, Model]:
        """Each with the pair of thresholds that is best for micro-F1."""
        svm, rote, silent = self.model.stages["svm"], self.model.stages["rote"], 2.0
        combinations = {
            "rote alone": Union(("rote",)),
            "SVM alone": Union(("svm-ii", "svm-i")),
            "level-II SVM, rote, level-I SVM": Pipeline(("svm-ii", "rote", "svm-i")),
            "union of rote and SVMs": Union(("svm-ii", "rote", "svm-i")),
        }
        choices = [
            {
                "svm-ii": replace(svm, thresholds=np.where(self.first, silent, by_svm)),
                "rote": replace(rote, thresholds=np.full(len(self.first), by_rote)),
                "svm-i": replace(svm, thresholds=np.where(self.first, by_svm, silent)),
            }
            for by_svm in (0.2, 0.3, 0.4, 0.5, 0.6)
            for by_rote in (0.3, 0.4, 0.5, 0.7, 0.9)
        ]
        return {
            name: max(
                (replace(self.model, stages=stages, combination=combination) for stages in choices),
                key=lambda model: self.news_score(model.decide(self.news).chosen)["micro_f1"],
            )
            for name, combination in combinations.items()
        }

    def platt(self) -> tuple[tuple[float, float], ...]:
        margins = self.model.stages["svm"].margins(self.briefs)
        fits = (
            LogisticRegression(C=100).fit(
                margins[:, level].reshape(-1, 1), self.brief_truth[:, level].ravel()
            )
            for level in (self.first, ~self.first)
        )
        return tuple((round(float(fit.coef_[0, 0]), 2), round(float(fit.intercept_[0]), 2)) for fit in fits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    write = parser.parse_args().write
    development = Development(compile_starter())
    best = development.learned()
    development.report("learned", best)
    if write:
        settings = FittedSettings(replace(best.combination, gate=None), development.platt())
        SETTINGS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
        return
    for name, model in development.thesis_models().items():
        development.report(name, model)


if __name__ == "__main__":
    main()

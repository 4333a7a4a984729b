"""Let the ways of combining the starter's stages compete on development data, and fit the learned one.

Only the development half of the Guardian articles and the development briefs are read. `--write` stores the
weights, thresholds and Platt sigmoids in the starter's `combination.json`.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from bench import guardian
from classifier import Tagger
from classifier.model.file import Model
from classifier.stages.batch import Batch
from classifier.stages.combine import Pipeline, Union
from classifier.stages.learned import Inputs
from classifier.starter.compile import SETTINGS_FILE, FittedSettings, compile_starter
from classifier.starter.sources import starter_briefs
from classifier.training.measures import measure

INPUTS = {
    "industry": """bias length gate lexicon.business lexicon.economy lexicon.none lexicon.density/best
        rote.companies/best rote.descriptors/best rote.subject/best""",
    "level_one": """bias length bystander svm.margin svm.margin*length svm.margin/rival rote.companies
        rote.descriptors rote.share lexicon.density lexicon.density/rival lexicon.density*rote.companies
        lexicon.economy""",
    "level_two": """bias svm.margin svm.margin/lead rote.companies rote.descriptors rote.share/lead
        lexicon.density lexicon.density/lead""",
}
#: Below the 5% that is promised, since other data will differ.
MOST_NON_BUSINESS = 0.035
#: A general news stream has more non-business articles than this sample, and few as clean as the briefs.
NON_BUSINESS_WEIGHT, BRIEF_WEIGHT = 2.0, 0.3
THRESHOLDS = np.arange(0.25, 0.7, 0.01).round(2)
#: Routine news, in which only the company's name tells the sector.
NAME_ONLY = (
    ("{} names new finance chief", "{} said on Monday that its deputy would take over the role in March."),
    ("{} to cut 400 jobs", "The cuts will fall mostly at head office, {} told staff in an email."),
    ("{} shares slide", "Shares in {} fell 6% after it lowered its forecast for the year."),
    (
        "{} settles lawsuit",
        "{} has agreed to end a long dispute with a former partner. Terms were not given.",
    ),
    ("Union and {} resume talks", "Both sides will meet again on Friday, a spokesperson for {} said."),
    ("{} moves to new headquarters", "{} will leave the building that it has used for thirty years."),
)


@dataclass
class Part:
    """Articles as the model reads them, with the cells whose truth is known."""

    batch: Batch
    truth: np.ndarray
    known: np.ndarray
    weight: float


class Development:
    def __init__(self, model: Model) -> None:
        self.model, self.taxonomy, self.first = model, model.taxonomy, model.taxonomy.is_level_one
        self._tagger = Tagger(model)
        self.articles = guardian.load_articles("dev")
        self.news = self._news()
        self.briefs = self._written([(b.title, b.text, b.labels) for b in starter_briefs("dev")])
        companies = [c for c in model.knowledge.companies if c.prominent and 1 in c.sectors.values()]
        drawn = zip(random.Random(0).sample(companies, 180), NAME_ONLY * 30, strict=True)
        self.names = self._written(
            [
                (title.format(c.name), text.format(c.name), [id for id, p in c.sectors.items() if p > 0.5])
                for c, (title, text) in drawn
            ]
        )

    def _written(self, articles: list[tuple]) -> Part:
        truth = self.taxonomy.indicators([labels for *_, labels in articles])
        batch = self.model.batch(self._tagger.read([article[:2] for article in articles]))
        return Part(batch, truth, np.ones_like(truth), BRIEF_WEIGHT)

    def _news(self) -> Part:
        """A group's label goes to its likeliest sector."""
        batch = self.model.batch(self._tagger.read([(a["title"], a["text"]) for a in self.articles]))
        likelihood = sum(stage.scores(batch) for stage in self.model.stages.values())
        truth, known = np.zeros((2, *likelihood.shape), bool)
        for name, sectors in guardian.load_groups().items():
            members = np.array([self.taxonomy.columns[id] for id in sectors])
            labelled = np.array([name in article["labels"] for article in self.articles])
            best = np.arange(len(labelled)), members[likelihood[:, members].argmax(axis=1)]
            known[np.ix_(~labelled, members)] = known[best] = True
            truth[best] = labelled
        return Part(batch, truth, known, 1.0)

    def _fit(self, factor: str, columns: np.ndarray, cells: Callable[[Part], tuple]) -> dict[str, float]:
        """`cells` gives a part's truth, and the weight of each cell."""
        names = INPUTS[factor].split()
        x, y, weights = [], [], []
        for part in (self.news, self.briefs, self.names):
            truth, weight = cells(part)
            signals, used = self.model.combination.signals(self.model.stages, part.batch), weight > 0
            inputs = Inputs(signals, self.taxonomy, columns)
            x.append(np.column_stack([np.broadcast_to(inputs[name], truth.shape)[used] for name in names]))
            y.append(truth[used])
            weights.append(weight[used] * part.weight)
        fitted = LogisticRegression(C=30, fit_intercept=False, max_iter=1000)
        fitted.fit(np.vstack(x), np.hstack(y), np.hstack(weights))
        return dict(zip(names, fitted.coef_[0].round(2).tolist(), strict=True))

    def learned(self) -> Model:
        first, roots = self.first, self.taxonomy.roots

        def any_sector(part: Part) -> np.ndarray:
            return part.truth.any(axis=1, keepdims=True)

        learned = replace(
            self.model.combination,
            industry=self._fit(
                "industry", first, lambda p: (any_sector(p), np.where(any_sector(p), 1, NON_BUSINESS_WEIGHT))
            ),
            level_one=self._fit(
                "level_one", first, lambda p: (p.truth[:, first], (p.known & any_sector(p))[:, first])
            ),
            level_two=self._fit(
                "level_two", ~first, lambda p: (p.truth[:, ~first], (p.known & p.truth[:, roots])[:, ~first])
            ),
        )
        news, briefs = (learned.decide(self.model.stages, p.batch).scores for p in (self.news, self.briefs))
        figures = {threshold: self.news_score(news >= threshold) for threshold in THRESHOLDS}
        quiet = [t for t in THRESHOLDS if figures[t]["non_business_tagged"] <= MOST_NON_BUSINESS]
        upper = max(
            quiet or THRESHOLDS[-1:], key=lambda t: figures[t]["micro_f1"] + figures[t]["macro_f1"] / 2
        )
        parents = (briefs >= upper)[:, roots]
        lower = max(THRESHOLDS, key=lambda t: _f1(self.briefs.truth, parents & (briefs >= t), ~first))
        return replace(self.model, combination=replace(learned, thresholds=(float(upper), float(lower))))

    def news_score(self, chosen: np.ndarray) -> dict[str, float]:
        ids = np.array(self.taxonomy.ids)
        return guardian.score(self.articles, [ids[row & self.first] for row in chosen])

    def report(self, name: str, model: Model) -> None:
        news = self.news_score(model.decide(self.news.batch).chosen)
        briefs = _f1(self.briefs.truth, model.decide(self.briefs.batch).chosen, ~self.first)
        names = _f1(self.names.truth, model.decide(self.names.batch).chosen, self.first)
        print(
            f"{name:32} micro {news['micro_f1']:.3f}  macro {news['macro_f1']:.3f}  non-business "
            f"{news['non_business_tagged']:5.1%}  briefs, level II {briefs:.3f}  name only {names:.3f}"
        )

    def thesis_models(self) -> dict[str, Model]:
        """Each with the pair of thresholds that is best for micro-F1."""
        svm, rote, silent = self.model.stages["svm"], self.model.stages["rote"], 2.0
        combinations = {
            "rote alone": Union(("rote",)),
            "SVMs alone": Union(("svm-ii", "svm-i")),
            "level-II SVM, rote, level-I SVM": Pipeline(("svm-ii", "rote", "svm-i")),
            "union of rote and SVMs": Union(("svm-ii", "rote", "svm-i")),
        }
        choices = [
            {
                "svm-ii": replace(svm, thresholds=np.where(self.first, silent, by_svm)),
                "rote": replace(rote, thresholds=np.full(len(self.first), by_rote)),
                "svm-i": replace(svm, thresholds=np.where(self.first, by_svm, silent)),
            }
            for by_svm in (0.2, 0.35, 0.5, 0.7, 0.9)
            for by_rote in (0.3, 0.4, 0.5, 0.7, 0.9)
        ]
        return {
            name: max(
                (replace(self.model, stages=stages, combination=combination) for stages in choices),
                key=lambda model: self.news_score(model.decide(self.news.batch).chosen)["micro_f1"],
            )
            for name, combination in combinations.items()
        }

    def platt(self) -> tuple[tuple[float, float], ...]:
        margins, truth = self.model.stages["svm"].margins(self.briefs.batch), self.briefs.truth
        fits = (
            LogisticRegression(C=100).fit(margins[:, level].reshape(-1, 1), truth[:, level].ravel())
            for level in (self.first, ~self.first)
        )
        return tuple((round(float(fit.coef_[0, 0]), 2), round(float(fit.intercept_[0]), 2)) for fit in fits)


def _f1(truth: np.ndarray, chosen: np.ndarray, columns: np.ndarray) -> float:
    return measure(truth[:, columns], chosen[:, columns])["micro_f1"]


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

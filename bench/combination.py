"""Fit the starter's combination on development data, and set it against the other ways to combine stages.

It reads only the development half of each publisher's articles, and the model-written development briefs.
Each publisher is also scored with a combination that was fitted without it. `--write` stores the weights and
thresholds in the starter's `combination.json`.
"""

import argparse
import random

import msgspec
import numpy as np
from msgspec.structs import replace

from bench import guardian, publishers
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.stages.combine import Pipeline, Union
from classifier.starter.cache import starter_model
from classifier.starter.compile import SETTINGS_FILE, FittedSettings
from classifier.starter.sources import starter_briefs
from classifier.training.calibration import fit_shared_curve
from classifier.training.combination import Example, Part, fit_combination
from classifier.training.measures import measure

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


class Development:
    def __init__(self, model: Model) -> None:
        self.model, taxonomy = model, model.taxonomy
        self.items = {name: publishers.load_items(name, "dev") for name in publishers.OTHERS}
        self.items["guardian"] = articles = guardian.load_articles("dev")
        groups = {
            name: sorted({taxonomy[id].parent or id for id in ids})
            for name, ids in guardian.load_groups().items()
        }
        unjudged = [
            s.id for s in taxonomy.sectors if not s.parent and not any(s.id in g for g in groups.values())
        ]
        tagged = [Example(_item(a), [groups[name] for name in a["labels"]], unjudged) for a in articles]
        companies = [c for c in model.knowledge.companies if c.prominent and 1 in c.sectors.values()]
        drawn = zip(random.Random(0).sample(companies, 180), NAME_ONLY * 30, strict=True)
        named = [
            Example(
                Item(title.format(c.name), text.format(c.name)),
                [[s] for s, p in c.sectors.items() if p > 0.5],
            )
            for c, (title, text) in drawn
        ]
        briefs = [Example(Item(b.title, b.text), [[id] for id in b.labels]) for b in starter_briefs("dev")]
        examples = {
            "guardian": (tagged, 3.0),
            "guardian headlines": ([e._replace(item=Item(e.item.title)) for e in tagged], 0.4),
            **{
                name: ([Example(_item(item), [item["sectors_allowed"]]) for item in self.items[name]], 0.5)
                for name in publishers.OTHERS
            },
            "briefs": (briefs, 0.2),
            "name only": (named, 0.1),
            "name only, headlines": ([e._replace(item=Item(e.item.title)) for e in named], 0.1),
        }
        precise = publishers.load_level_two("dev")
        for name in self.items:
            own = [
                Example(_item(i), [[id] for id in i["sectors"]]) for i in precise if i["publisher"] == name
            ]
            examples[f"{name}, level II"] = own, 0.1
        self.parts = {name: Part.of(model, *part) for name, part in examples.items()}

    def learned(self, without: str | None = None) -> Model:
        parts = [part for name, part in self.parts.items() if not (without and name.startswith(without))]
        return replace(self.model, combination=fit_combination(self.model, self.model.combination, parts))

    def score(self, model: Model, name: str) -> dict[str, float]:
        ids = np.array(model.taxonomy.ids)
        predictions = [ids[row] for row in model.decide(self.parts[name].batch).chosen]
        if name.startswith("guardian"):
            return guardian.score(self.items["guardian"], predictions)
        return publishers.score(self.items[name], predictions)

    def level_two(self, model: Model) -> float:
        parts = [part for name, part in self.parts.items() if name.endswith("level II")]
        judged = np.vstack([part.known for part in parts]) & ~model.taxonomy.is_level_one
        truth, chosen = (
            np.vstack([p.truth for p in parts]),
            np.vstack([model.decide(p.batch).chosen for p in parts]),
        )
        return measure(truth & judged, chosen & judged)["micro_f1"]

    def report(self, name: str, model: Model) -> None:
        whole, bare = self.score(model, "guardian"), self.score(model, "guardian headlines")
        others = "  ".join(f"{own} {self.score(model, own)['score']:.3f}" for own in publishers.OTHERS)
        print(
            f"{name:32} guardian {whole['micro_f1']:.3f} / {whole['macro_f1']:.3f}  non-business "
            f"{whole['non_business_tagged']:5.1%}, by headline {bare['non_business_tagged']:5.1%}  {others}  "
            f"level II {self.level_two(model):.3f}"
        )

    def thesis_models(self) -> dict[str, Model]:
        """Each with the pair of thresholds that is best for micro-F1 on the Guardian."""
        svm, rote, silent = self.model.stages["svm"], self.model.stages["rote"], 2.0
        first = self.model.taxonomy.is_level_one
        combinations = {
            "rote alone": Union(("rote",)),
            "SVMs alone": Union(("svm-ii", "svm-i")),
            "level-II SVM, rote, level-I SVM": Pipeline(("svm-ii", "rote", "svm-i")),
            "union of rote and SVMs": Union(("svm-ii", "rote", "svm-i")),
        }
        choices = [
            {
                "svm-ii": replace(svm, thresholds=np.where(first, silent, by_svm)),
                "rote": replace(rote, thresholds=np.full(len(first), by_rote)),
                "svm-i": replace(svm, thresholds=np.where(first, by_svm, silent)),
            }
            for by_svm in (0.2, 0.35, 0.5, 0.7, 0.9)
            for by_rote in (0.3, 0.4, 0.5, 0.7, 0.9)
        ]
        return {
            name: max(
                (replace(self.model, stages=stages, combination=combination) for stages in choices),
                key=lambda model: self.score(model, "guardian")["micro_f1"],
            )
            for name, combination in combinations.items()
        }

    def calibration(self) -> tuple[list[float], ...]:
        briefs, first = self.parts["briefs"], self.model.taxonomy.is_level_one
        margins = self.model.stages["svm"].margins(briefs.batch)
        curves = (fit_shared_curve(margins[:, level], briefs.truth[:, level]) for level in (first, ~first))
        return tuple(curve.round(2).tolist() for curve in curves)


def _item(row: dict) -> Item:
    return Item(row["title"], row["text"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    write = parser.parse_args().write
    development = Development(starter_model())
    best = development.learned()
    development.report("learned", best)
    if write:
        settings = FittedSettings(replace(best.combination, gate=None), development.calibration())
        SETTINGS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
        return
    for name in development.items:
        development.report(f"fitted without {name}", development.learned(without=name))
    for name, model in development.thesis_models().items():
        development.report(name, model)


if __name__ == "__main__":
    main()

"""How the CPU of tagging grows with ten times the companies, the sectors or the article."""

import gc

import numpy as np
from msgspec.structs import replace
from scipy.sparse import hstack

from bench.speed import cpu_seconds
from classifier import Tagger
from classifier.knowledge import Knowledge
from classifier.model.file import Model
from classifier.stages.calibration import Calibration
from classifier.taxonomy import Taxonomy
from stream.extract import extract_page
from tests.support.pages import load_pages

ROUNDS = 5


def with_ten_times_the_sectors(model: Model) -> Model:
    """Nine copies of every sector, with its weights. No company points to them, but its words do."""
    size, (rote, svm, lexicon) = len(model.taxonomy), map(model.stages.get, ("rote", "svm", "lexicon"))
    copies = [
        replace(sector, id=f"x{n}{sector.id}", parent=sector.parent and f"x{n}{sector.parent}")
        for n in range(9)
        for sector in model.taxonomy.sectors
    ]
    calibration = Calibration(
        np.tile(svm.calibration.coefficients, (10, 1)), np.tile(svm.calibration.levels, 10)
    )
    stages = {
        "rote": rote,
        "svm": replace(
            svm,
            weights=hstack([svm.weights] * 10, "csr"),
            intercepts=np.tile(svm.intercepts, 10),
            calibration=calibration,
        ),
        "lexicon": replace(
            lexicon, weights=hstack([lexicon.weights[:, :size]] * 9 + [lexicon.weights], "csr")
        ),
    }
    stages = {
        name: replace(stage, thresholds=np.tile(stage.thresholds, 10)) for name, stage in stages.items()
    }
    return replace(model, taxonomy=Taxonomy((*model.taxonomy.sectors, *copies)), stages=stages)


def started(model: Model) -> Tagger:
    """Its first article builds the table of words, which is a cost of starting and not of each article."""
    tagger = Tagger(model)
    tagger.tag("Start", "Start.")
    gc.collect()  # Or its new tables would be walked once, in the time that is measured.
    return tagger


def main() -> None:
    pages = (extract_page(page.html) for page in load_pages("modern", "test"))
    articles = [(page.title, page.text) for page in pages]
    model = Tagger.starter().model
    known = model.knowledge
    copies = [
        replace(company, id=f"{company.id}-{n}", name=f"{'Xa' * n}{company.name}", aliases=(), brands=())
        for n in range(1, 10)
        for company in known.companies
    ]
    larger = Knowledge.compile([*known.companies, *copies], known.lexicon, known.descriptors)
    # Ten articles as one: the same words in all, so linear growth costs the same.
    joined = [("", "\n".join(text for _, text in articles[n : n + 10])) for n in range(0, len(articles), 10)]
    cases = {
        "usual": (model, articles),
        "ten times the companies": (replace(model, knowledge=larger), articles),
        "ten times the sectors": (with_ten_times_the_sectors(model), articles),
        "the same text in articles ten times as long": (model, joined),
    }
    usual = 0.0
    for name, (own, texts) in cases.items():
        seconds = min(cpu_seconds(started(own).tag_many, texts) for _ in range(ROUNDS))
        usual = usual or seconds
        print(f"{name}: {seconds / usual:.2f} times the CPU")


if __name__ == "__main__":
    main()

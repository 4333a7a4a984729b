"""What learning needs to know of the model that it starts from: the starter, or one from `train`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from classifier.corpus.document import Document
from classifier.knowledge import Distribution, Knowledge
from classifier.learning.observation import MOST_CHARACTERS, ObservedArticle
from classifier.model.file import Model
from classifier.reading import Reader
from classifier.stages.adapted import Adapted
from classifier.stages.batch import ArticleBatch, Item
from classifier.stages.interface import Decision
from classifier.stages.kinds import AnyStage
from classifier.starter.cache import starter_model
from classifier.starter.sources import starter_briefs
from classifier.training import stored_articles

_BACKGROUND_ARTICLES = 2_500
_FEWEST_TO_REFIT, _MOST_TO_REFIT, _CORPUS_TO_LABELS = 30, 20_000, 20


def has_own_labels(model: Model) -> bool:
    """Whether its sectors are a user's, from `train`. Its knowledge base still has the starter's."""
    return not model.combination.is_learned()


def decisions(
    model: Model, items: Iterable[Item], reader: Reader | None = None
) -> Iterator[tuple[ArticleBatch, Decision]]:
    for batch in model.batches((item._replace(text=item.text[:MOST_CHARACTERS]) for item in items), reader):
        yield batch, model.decide(batch)


def anchor_set(base: Model) -> list[Document]:
    """Labelled articles that come with the base, on which the gate judges every candidate."""
    if has_own_labels(base):
        return stored_articles.anchors(base)
    briefs = starter_briefs("test")
    return [brief for brief in briefs if all(label in base.taxonomy for label in brief.labels or ())]


def background(base: Model) -> list[Item]:
    """Articles of every sector, none of them an anchor, on which the base should keep its mind."""
    anchors = {Item(document.title, document.text) for document in stored_articles.anchors(base)}
    corpus = (Item(document.title, document.text) for document in stored_articles.stored_corpus(base))
    own = [item for item in corpus if item not in anchors]
    own = own[:: 1 + len(own) // _BACKGROUND_ARTICLES]
    briefs = starter_briefs("train") if len(own) < _BACKGROUND_ARTICLES / 5 else []
    return own + [Item(b.title, b.text) for b in briefs[:: 1 + len(briefs) // _BACKGROUND_ARTICLES]]


def read_descriptors(base: Model, keys: Collection[str]) -> dict[str, Distribution]:
    """P(S|d) in labels of the user's own: what the model makes of the descriptor by itself."""
    texts = [Item(f"{key} company", f"The {key} company is a {key} group.") for key in keys]
    rows = (row for _, decision in decisions(base, texts) for row in decision.chosen)
    ids = base.taxonomy.ids
    return {key: {ids[c]: 1.0 for c in np.flatnonzero(row)} for key, row in zip(keys, rows, strict=True)}


def refitted(base: Model, labels: Sequence[ObservedArticle]) -> Model:
    """A model from `train`, trained again on its corpus and the labels, if they are enough to matter."""
    corpus = stored_articles.stored_corpus(base) if len(labels) >= _FEWEST_TO_REFIT else []
    if not 0 < len(corpus) <= min(_MOST_TO_REFIT, _CORPUS_TO_LABELS * len(labels)) or len(base.stages) > 1:
        return base
    from classifier.training.default import fit_default

    new = [
        Document(a.seen.id, a.title, a.text, a.seen.sectors, datetime.fromtimestamp(a.seen.time, UTC))
        for a in labels
    ]
    relabelled = {(document.title, document.text) for document in new}
    documents = [d for d in corpus if (d.title, d.text[:MOST_CHARACTERS]) not in relabelled] + new
    starter = replace(starter_model(), knowledge=base.knowledge)
    stage = fit_default(documents, base.taxonomy, starter, n_jobs=1).stage
    return replace(base, stages=dict.fromkeys(base.stages, stage))


def adjustable(model: Model, steps: Iterable[str] = ()) -> Model:
    """With a combination that lets these further stages adjust its decision."""
    first, earlier = model.combination.parts()
    return replace(model, combination=Adapted(cast(Any, first), model.thresholds, (*earlier, *steps)))


def adapted(base: Model, knowledge: Knowledge, steps: Mapping[str, AnyStage | None]) -> Model:
    """The base with other knowledge, and with those of the `steps` that there are, in order."""
    # A rebuilt model can be another home's base, and then has these names already.
    stages = {
        f"{name}-{len(base.stages)}" if name in base.stages else name: stage
        for name, stage in steps.items()
        if stage is not None
    }
    return replace(
        adjustable(base, stages) if stages else base, knowledge=knowledge, stages=base.stages | stages
    )

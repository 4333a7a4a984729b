"""Whether a model's parts fit together. A worker must refuse one that would fail on its articles."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from classifier.features.terms import Vocabulary
from classifier.knowledge import Company, Distribution
from classifier.reading import Reader
from classifier.stages.adapted import ShiftStage, SubjectStage
from classifier.stages.estimator import EstimatorStage
from classifier.stages.rote import RoteStage
from classifier.stages.trained import TrainedRoteStage, TrainedStage
from classifier.taxonomy import Taxonomy

if TYPE_CHECKING:
    from classifier.model.file import Model

_ARTICLES = ("Acme sells more", "The maker Acme Ltd said that sales rose."), ("", ""), ("News", "")


def check_model(model: "Model") -> None:
    """Raises whatever a trial on a few articles does, or else if other articles would lead astray."""
    knowledge, taxonomy = model.knowledge, model.taxonomy
    numbers = {found.company for found in knowledge.names.spellings.values() if found}
    if not numbers.union(knowledge.names.tickers.values()) <= set(range(len(knowledge.companies))):
        raise ValueError("a name points to no company")
    _check_vocabulary(model.vocabulary)
    for stage in model.stages.values():
        if isinstance(stage, RoteStage):
            _check_sectors(taxonomy, knowledge.descriptors, knowledge.companies)
        elif isinstance(stage, TrainedRoteStage):
            _check_sectors(taxonomy, stage.descriptors, stage.companies)
        elif isinstance(stage, SubjectStage):
            _check_sectors(taxonomy, stage.companies)
        elif isinstance(stage, ShiftStage | TrainedStage):
            _check_vocabulary(stage.vocabulary)
        elif isinstance(stage, EstimatorStage):
            _check_vocabulary(stage.index.vocabulary)
        if isinstance(stage, TrainedStage) and stage.background:
            _check_sectors(stage.background.model.taxonomy, knowledge.descriptors, knowledge.companies)

    reader = Reader(knowledge)
    batch = model.batch([reader.read(*article) for article in _ARTICLES])
    decision = model.decide(batch)
    if {part.shape for part in (decision.scores, *decision.backing.values())} != {
        (len(_ARTICLES), len(taxonomy))
    }:
        raise ValueError("its stages do not fit its sectors")


def _check_vocabulary(vocabulary: Vocabulary) -> None:
    keys, weights = vocabulary.keys, vocabulary.weights
    if keys.shape != weights.shape or (keys.dtype.kind, weights.dtype.kind) != ("u", "f"):
        raise ValueError("its terms do not fit their weights")


def _check_sectors(
    taxonomy: Taxonomy, by_key: dict[str, Distribution], companies: Iterable[Company] = ()
) -> None:
    named = set(chain(*by_key.values(), *(company.sectors for company in companies)))
    if unknown := named - taxonomy.columns.keys():
        raise ValueError(f"it speaks of the sector {min(unknown)!r}, which it lacks")

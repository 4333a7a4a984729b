"""From labelled articles to a model in their own taxonomy: what `sectorwire train` does."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from classifier.corpus.document import Document
from classifier.corpus.labelling import infer_taxonomy, respell
from classifier.errors import InputError
from classifier.model.file import Model
from classifier.stages.combine import Union
from classifier.stages.kinds import AnyCombination, AnyStage
from classifier.starter.cache import starter_model
from classifier.taxonomy import Taxonomy
from classifier.text.language import main_language
from classifier.training import stored_articles
from classifier.training.default import fit_default
from classifier.training.parallel import Progress, no_progress
from classifier.training.predictions import Predictions

FEWEST_ARTICLES = 10
#: Articles times labels. Memory grows with it.
MOST_CELLS = 10**9
#: A label with fewer articles is reported as too rare.
FEWEST_EXAMPLES = 5


@dataclass(frozen=True)
class Trained:
    model: Model
    held_out: Predictions
    #: The number of articles of each label that has too few.
    rare_labels: dict[str, int]


def train_model(
    documents: Sequence[Document],
    taxonomy: Taxonomy | None = None,
    *,
    starter: Model | None = None,
    store_articles: bool = True,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Trained:
    """Without a `taxonomy`, the labels make one. `starter` gives the companies and the background scores."""
    if len(documents) < FEWEST_ARTICLES:
        raise InputError(
            f"training needs at least {FEWEST_ARTICLES} labelled articles, and got {len(documents)}"
        )
    starter = starter or starter_model()
    taxonomy = _corpus_taxonomy(documents, taxonomy, starter.taxonomy)
    if len(documents) * len(taxonomy) > MOST_CELLS:
        raise InputError(
            f"{len(documents):,} articles times {len(taxonomy):,} labels exceeds {MOST_CELLS:,}; "
            "train on a sample, or merge labels"
        )
    documents = respell(documents, taxonomy)
    counts = taxonomy.indicators([document.labels or () for document in documents]).sum(axis=0)
    if not ((counts > 0) & (counts < len(documents))).any():
        raise InputError("every article has the same labels; add articles with other labels, or with none")
    fit = fit_default(documents, taxonomy, starter, n_jobs=n_jobs, progress=progress)
    model = own_model(starter, documents, taxonomy, {"svm": fit.stage}, Union(("svm",)))
    if store_articles:
        model = replace(model, attachments=stored_articles.attachments(documents, taxonomy))
    rare = {
        id: count for id, count in zip(taxonomy.ids, counts.tolist(), strict=True) if count < FEWEST_EXAMPLES
    }
    return Trained(model, fit.held_out, rare)


def own_model(
    starter: Model,
    documents: Sequence[Document],
    taxonomy: Taxonomy,
    stages: dict[str, AnyStage],
    combination: AnyCombination,
) -> Model:
    """The starter's companies and activities, with stages that were fitted to these documents."""
    language = main_language([d.text or d.title for d in documents]) or starter.language
    return replace(starter, taxonomy=taxonomy, language=language, stages=stages, combination=combination)


def _corpus_taxonomy(documents: Sequence[Document], given: Taxonomy | None, starter: Taxonomy) -> Taxonomy:
    """The given taxonomy, which must have every label; or the starter's sectors, if those are the labels."""
    labels = {label for document in documents for label in document.labels or ()}
    if given is None and all(label in starter for label in labels):
        return Taxonomy(tuple(starter[id] for id in sorted(starter.with_parents(labels))))
    taxonomy = infer_taxonomy(documents, given)
    if given is None:
        return taxonomy
    if strangers := [id for id in taxonomy.ids if id not in given]:
        raise InputError(
            f"the taxonomy lacks these labels of the corpus: {', '.join(map(repr, strangers[:10]))}"
        )
    return given

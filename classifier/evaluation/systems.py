"""A model's tags, or another system's, beside the labels: what `sectorwire evaluate` scores."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifier.corpus.document import Document
from classifier.corpus.labelling import infer_taxonomy, respell
from classifier.corpus.records import labels_of, records, separates_by_commas
from classifier.errors import InputError
from classifier.formats.decoding import read_text
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.taxonomy import Taxonomy
from classifier.training.parallel import Progress, no_progress
from classifier.training.predictions import Predictions
from classifier.training.stored_articles import anchors, stored_corpus


def model_predictions(
    model: Model, documents: Sequence[Document], notes: list[str], progress: Progress = no_progress
) -> Predictions:
    """A label that the model lacks counts as missed. What a reader should know is added to `notes`."""
    taxonomy = infer_taxonomy(documents, model.taxonomy)
    documents = respell(documents, taxonomy)
    truth = taxonomy.indicators([document.labels or () for document in documents])
    columns = [taxonomy.columns[id] for id in model.taxonomy.ids]
    strangers = [id for id in taxonomy.ids if id not in model.taxonomy]
    if not truth[:, columns].any():
        raise InputError(
            f"the model has none of the corpus's labels, such as {', '.join(map(repr, strangers[:3]))}; "
            "choose another with --model, or give a --map"
        )
    if strangers:
        notes.append(f"The model lacks these labels, which count as missed: {', '.join(strangers)}.")
        notes.append("If it has them under other names, give a --map.")
    seen = {(document.title, document.text) for document in stored_corpus(model) or anchors(model)}
    if overlap := sum((document.title, document.text) in seen for document in documents):
        notes.append(f"The model was trained on {overlap:,} of these articles, which flatters it.")

    predicted, scores, done = np.zeros_like(truth), np.zeros(truth.shape, dtype=np.float32), 0
    for batch in model.batches(Item(document.title, document.text) for document in documents):
        decision, rows = model.decide(batch), slice(done, done := done + len(batch.readings))
        predicted[rows, columns], scores[rows, columns] = decision.chosen, decision.scores
        progress("Tagging articles", done, len(documents))
    return Predictions(taxonomy, truth, predicted, scores, documents)


def file_predictions(
    path: Path, documents: Sequence[Document], notes: list[str], base: Taxonomy | None = None
) -> Predictions:
    """The file has `id` and `labels` in any corpus format, or holds events. An absent article has no tags."""
    tags = _read_tags(path)
    absent = sum(document.id not in tags for document in documents)
    if absent == len(documents):
        raise InputError(f"{path} has none of the corpus's ids, such as {documents[0].id!r}")
    if absent:
        notes.append(f"{absent:,} articles are not in {path.name}, and count as given no label.")
    tagged = [replace(document, labels=tags.get(document.id, ())) for document in documents]
    taxonomy = infer_taxonomy([*documents, *tagged], base)
    truth, predicted = (
        taxonomy.indicators([d.labels or () for d in respell(part, taxonomy)]) for part in (documents, tagged)
    )
    return Predictions(taxonomy, truth, predicted, None, documents)


def _read_tags(path: Path) -> dict[str, tuple[str, ...]]:
    """An id's rows add up, since many systems export a row for each tag."""
    rows = list(records(read_text(path), str(path)))
    if not any("labels" in row.values for row in rows):
        raise InputError(f"{path} has no 'labels' or 'sectors'")
    commas = separates_by_commas(rows)
    tags: dict[str, tuple[str, ...]] = {}
    for row in rows:
        if not (id := row.string("id")):
            raise InputError(f"{row.place}: there is no id")
        tags[id] = tags.get(id, ()) + (labels_of(row, lambda: commas) or ())
    return tags

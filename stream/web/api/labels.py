"""Correcting an article's sectors, and taking a correction back."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from stream.archive.corrections import correct, revert, undo
from stream.records.label import Source
from stream.web.api.articles import MOST, Fields, Next, get_article, next_page
from stream.web.lookups import page_of_labels
from stream.web.visit import PAGE, Visit, whole_number

SEEN = "The article's revision as you last saw it. If it has changed since, the answer is 409."


class Correction(Struct):
    sectors: Annotated[list[str], Meta(description="The ids of all its sectors. Parents are added.")]
    revision: Annotated[int, Meta(ge=0, description=SEEN)] | None = None


class Label(Struct):
    id: str
    title: str
    sectors: tuple[str, ...]
    source: Source
    batch: str
    time: datetime | None


class Labels(Struct):
    labels: list[Label]
    next: Next


def correct_sectors(visit: Visit, body: Correction) -> Fields:
    """Say what all of an article's sectors are. The next rebuild learns from it."""
    visit.article(visit.id)
    with visit.console.correcting() as topics:
        correct(visit.archive, topics, visit.model.taxonomy, visit.id, body.sectors, body.revision)
    return get_article(visit)


def revert_sectors(visit: Visit) -> Fields:
    """Withdraw an article's label, and go back to the model's answer."""
    visit.article(visit.id)
    with visit.console.correcting() as topics:
        revert(visit.archive, topics, visit.model, visit.id, _seen(visit))
    return get_article(visit)


def undo_correction(visit: Visit) -> Fields:
    """Take back the last change to an article's sectors."""
    visit.article(visit.id)
    with visit.console.correcting() as topics:
        undo(visit.archive, topics, visit.id, _seen(visit))
    return get_article(visit)


def list_labels(visit: Visit) -> Labels:
    """The labelled articles, the latest label first."""
    stored, before = page_of_labels(visit, visit.number("limit", PAGE, MOST))
    labels = [
        Label(row.id, label.title, label.sectors, label.source, label.batch, label.time)
        for row in stored
        if (label := row.label)
    ]
    return Labels(labels, next_page(visit, before))


def _seen(visit: Visit) -> int | None:
    return whole_number("revision", text) if (text := visit.text("revision")) else None

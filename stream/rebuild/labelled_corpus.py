"""Publishing a labelled corpus to the labels topic."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from classifier.corpus import read_corpus
from classifier.corpus.document import Document
from classifier.corpus.labelling import with_rows_joined
from classifier.errors import InputError
from classifier.evaluation.labels.merge_map import LabelMap
from classifier.spellings import SectorSpellings
from classifier.taxonomy import Taxonomy
from stream.archive import catch_up, open_archive, publish_labels
from stream.records.label import Label
from stream.topics import open_topics
from stream.worker.events import MAX_TEXT_CHARACTERS, MAX_TITLE_CHARACTERS

if TYPE_CHECKING:
    from stream.settings import Settings

_LONGEST_ID = 1000
_UNKNOWN_SHOWN = 30


class Published(Struct, frozen=True):
    published: int
    batches: list[str]
    #: Left out: those whose labels are unknown, and those that a correction outranks.
    unlabelled: int
    corrected: int


def learn(
    settings: "Settings", paths: Sequence[Path], taxonomy: Taxonomy, label_map: LabelMap | None = None
) -> Published:
    """Nothing is published unless every label is sound."""
    spellings, read, unlabelled = SectorSpellings(taxonomy), list[Label](), 0
    for path in paths:
        documents = with_rows_joined(read_corpus(path))
        labelled = [document for document in documents if document.labels is not None]
        read += _labels(path, labelled, spellings, label_map)
        unlabelled += len(documents) - len(labelled)
    if not read:
        raise InputError(f"no article in {', '.join(map(str, paths))} has a label; add a 'labels' column")
    if label_map and not any(label.sectors for label in read):
        raise InputError("the map leaves no article with a label")
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        catch_up(archive, topics)
        labels: dict[str, Label] = {}
        for label in read:
            earlier = labels.get(label.id) or archive.label(label.id)
            if earlier and _is_another_article(earlier, label) and not archive.get(label.id):
                label = _with_own_id(label)
            labels[label.id] = label
        published = publish_labels(archive, topics, labels.values())
    batches = list(dict.fromkeys(label.batch for label in labels.values()))
    return Published(published, batches, unlabelled, len(labels) - published)


def _labels(
    path: Path, documents: Sequence[Document], spellings: SectorSpellings, label_map: LabelMap | None
) -> Iterator[Label]:
    """One file's, as one batch."""
    now = datetime.now(UTC)
    batch = f"{path.resolve().name}-{now:%Y%m%d}-{secrets.token_hex(2)}".encode(errors="replace").decode()
    typed = [
        spellings.rejoined(label_map.labels(d.labels or ()) if label_map else d.labels or ())
        for d in documents
    ]
    for document, own in zip(documents, typed, strict=True):
        place = f"{path}, article {document.id[:80]} ({(document.title or document.text)[:40]!r})"
        if len(document.id) > _LONGEST_ID:
            raise InputError(f"{place}: the id is over {_LONGEST_ID:,} characters long")
        try:
            sectors = tuple(dict.fromkeys(map(spellings.id_of, own)))
        except InputError as error:
            raise InputError(f"{place}: {error} ({_advice(typed, spellings)})") from None
        yield Label(
            id=document.id,
            title=document.title[:MAX_TITLE_CHARACTERS],
            text=document.text[:MAX_TEXT_CHARACTERS],
            sectors=sectors,
            source="import",
            batch=batch,
            time=now,
            published=document.published,
        )


def _advice(typed: Sequence[Sequence[str]], spellings: SectorSpellings) -> str:
    """It names all the unknown labels, so that one map can be written for them."""
    unknown = [label for label in dict.fromkeys(chain(*typed)) if not spellings.find(label)]
    others = ", ".join(map(repr, unknown[1:_UNKNOWN_SHOWN])) + ", …" * (len(unknown) > _UNKNOWN_SHOWN)
    advice = "For labels of your own, give a `--map` to sectors, or `train` a model and `model use` it"
    return f"Also unknown: {others}. {advice}" if others else advice


def _is_another_article(earlier: Label, label: Label) -> bool:
    """Files often number their rows from 1, and then the same id is not the same article."""
    return not any(
        own and own == other for own, other in ((label.title, earlier.title), (label.text, earlier.text))
    )


def _with_own_id(label: Label) -> Label:
    digest = hashlib.sha256(f"{label.title}\n{label.text}".encode()).hexdigest()
    return replace(label, id=f"{label.id}-{digest[:12]}") if label.title or label.text else label

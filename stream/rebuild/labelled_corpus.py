"""Publishing a labelled corpus to the labels topic."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from classifier.corpus import read_corpus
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
    read = [label for path in paths for label in _read(path, SectorSpellings(taxonomy), label_map)]
    if not any(read):
        raise InputError(f"no article in {', '.join(map(str, paths))} has a label; add a 'labels' column")
    if label_map and not any(label and label.sectors for label in read):
        raise InputError("the map leaves no article with a label")
    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        catch_up(archive, topics)
        labels: dict[str, Label] = {}
        for label in filter(None, read):
            held = labels.get(label.id) or archive.label(label.id)
            label = (
                _apart(label) if held and _is_another(held, label) and not archive.get(label.id) else label
            )
            labels[label.id] = label
        published = publish_labels(archive, topics, labels.values())
    batches = list(dict.fromkeys(label.batch for label in labels.values()))
    return Published(published, batches, read.count(None), len(labels) - published)


def _read(path: Path, spellings: SectorSpellings, label_map: LabelMap | None) -> Iterator[Label | None]:
    now = datetime.now(UTC)
    batch = f"{path.resolve().name}-{now:%Y%m%d}-{secrets.token_hex(2)}".encode(errors="replace").decode()
    for document in read_corpus(path):
        place = f"{path}, article {document.id[:80]} ({(document.title or document.text)[:40]!r})"
        if len(document.id) > _LONGEST_ID:
            raise InputError(f"{place}: the id is over {_LONGEST_ID:,} characters long")
        typed = label_map.labels(document.labels or ()) if label_map else document.labels or ()
        try:
            sectors = tuple(dict.fromkeys(map(spellings.id_of, spellings.rejoined(typed))))
        except InputError as error:
            advice = (
                "For labels of your own, give a `--map` to sectors, or `train` a model and `model use` it"
            )
            raise InputError(f"{place}: {str(error).rstrip('.')} ({advice})") from None
        label = Label(
            id=document.id,
            title=document.title[:MAX_TITLE_CHARACTERS],
            text=document.text[:MAX_TEXT_CHARACTERS],
            sectors=sectors,
            source="import",
            batch=batch,
            time=now,
            published=document.published,
        )
        yield None if document.labels is None else label


def _is_another(held: Label, label: Label) -> bool:
    """Files often number their rows from 1, and then the same id is not the same article."""
    return not any(
        own and own == other for own, other in ((label.title, held.title), (label.text, held.text))
    )


def _apart(label: Label) -> Label:
    digest = hashlib.sha256(f"{label.title}\n{label.text}".encode()).hexdigest()
    return replace(label, id=f"{label.id}-{digest[:12]}") if label.title or label.text else label

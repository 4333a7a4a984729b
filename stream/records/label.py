"""The record on the labels topic, which any client may publish."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from stream.records.decoding import decode_json, put_in_utc
from stream.records.message import Message
from stream.records.names import TopicNames

Source = Literal["correction", "import"]
_Id = Annotated[str, Meta(min_length=1, max_length=1024)]


class Label(Struct, frozen=True, kw_only=True):
    """All the sectors of one article. Keyed by `id`; a record with no value withdraws it."""

    schema: Literal[1] = 1
    id: _Id
    title: str = ""
    text: str = ""
    #: Empty means that the article has no sector.
    sectors: tuple[_Id, ...]
    source: Source = "correction"
    #: Labels that came together, and are set aside together if they harm the model.
    batch: str = ""
    #: When the article was labelled.
    time: datetime | None = None
    published: datetime | None = None

    def __post_init__(self) -> None:
        put_in_utc(self, "time", "published")

    def outranks(self, later: "Label") -> bool:
        """The latest label wins, except that no import replaces a correction."""
        return self.source == "correction" and later.source == "import"


def label_message(names: TopicNames, label: Label) -> Message:
    return Message(names.labels, label.id.encode(), msgspec.json.encode(label))


def withdrawal_message(names: TopicNames, id: str) -> Message:
    return Message(names.labels, id.encode(), None)


def decode_label(value: bytes) -> Label:
    return decode_json(value, Label, "a label")

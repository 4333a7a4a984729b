"""The record on the stories topic, by which subscribers drop repeats."""

from typing import Literal

from msgspec import Struct

from stream.records.decoding import decode_json

Relation = Literal["first", "reprint", "same_event"]


class StoryLink(Struct, frozen=True, kw_only=True):
    """One for each article, keyed by `id`."""

    schema: Literal[1] = 1
    id: str
    #: The id of the story's first article to arrive.
    story: str
    relation: Relation


def decode_story_link(value: bytes) -> StoryLink:
    return decode_json(value, StoryLink, "a story record")

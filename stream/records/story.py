"""The record on the stories topic, by which subscribers drop repeats."""

from typing import Literal

import msgspec
from msgspec import Struct

from classifier.errors import InputError

Relation = Literal["first", "reprint", "same_event"]


class StoryLink(Struct, frozen=True, kw_only=True):
    """One for each article, keyed by `id`."""

    schema: Literal[1] = 1
    id: str
    #: The id of the story's first article to arrive.
    story: str
    relation: Relation


def decode_story_link(value: bytes) -> StoryLink:
    try:
        return msgspec.json.decode(value, type=StoryLink)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"not a story record: {error}") from error

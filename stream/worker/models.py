"""Where the worker gets its model."""

from datetime import datetime
from typing import TYPE_CHECKING

from classifier import Tagger

if TYPE_CHECKING:
    from stream.settings import Settings


class StarterOnly:
    created: datetime | None = None

    def __init__(self, spacy: str | None) -> None:
        self._tagger = Tagger.starter(spacy)

    def current(self) -> Tagger:
        return self._tagger


def follow_models(settings: "Settings", spacy: str | None = None) -> StarterOnly:
    return StarterOnly(spacy)

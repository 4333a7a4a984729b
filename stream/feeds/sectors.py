"""The sector that an operator gives a feed. It becomes training evidence, so a typing error is refused."""

import difflib
import re
from functools import cached_property
from typing import TYPE_CHECKING

from classifier.errors import InputError
from stream.settings import Settings

if TYPE_CHECKING:
    from classifier.taxonomy import Taxonomy


class SectorNames:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def id_of(self, typed: str) -> str:
        """From an id or a name, in any letter case."""
        if typed in self._taxonomy:
            return typed
        if id := self._ids.get(_key(typed)):
            return id
        near = difflib.get_close_matches(_key(typed), self._ids, 1)
        advice = f"did you mean {self._ids[near[0]]}?" if near else "`sectorwire sectors` lists them"
        raise InputError(f"there is no sector {typed!r}; {advice}")

    @cached_property
    def _taxonomy(self) -> "Taxonomy":
        from classifier.starter.sources import starter_taxonomy
        from stream.rebuild.store import STARTER, ModelStore

        store = ModelStore(self._settings.model_store_url)
        pointer = store.pointer()
        # The starter model may not be compiled yet, and its sectors are known without it.
        return starter_taxonomy() if pointer.base == STARTER else store.load_live(pointer)[1].taxonomy

    @cached_property
    def _ids(self) -> dict[str, str]:
        sectors = sorted(self._taxonomy.sectors, key=lambda sector: -sector.level)
        return {_key(s.name): s.id for s in sectors} | {_key(s.id): s.id for s in sectors}


def _key(text: str) -> str:
    return re.sub(r"\band\b|[\W_]", "", text.casefold())

"""The sector that an operator gives a feed. It becomes training evidence, so a typing error is refused."""

from functools import cached_property
from typing import TYPE_CHECKING

from stream.settings import Settings

if TYPE_CHECKING:
    from classifier.spellings import SectorSpellings


class SectorNames:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def id_of(self, typed: str) -> str:
        """From an id or a name, in any letter case."""
        return self._spellings.id_of(typed)

    @cached_property
    def _spellings(self) -> "SectorSpellings":
        from classifier.spellings import SectorSpellings
        from classifier.starter.sources import starter_taxonomy
        from stream.models.store import STARTER, ModelStore

        store = ModelStore(self._settings.model_store_url)
        pointer = store.pointer()
        # The starter model may not be compiled yet, and its sectors are known without it.
        return SectorSpellings(
            starter_taxonomy() if pointer.base == STARTER else store.load_live(pointer)[1].taxonomy
        )

"""The models as a rebuild found them: the base that it builds on, and those that it must match."""

import contextlib

from classifier.errors import InputError
from classifier.model.file import Model
from stream.models.store import ModelStore, Pointer


class CurrentModels:
    def __init__(self, store: ModelStore) -> None:
        self.store, self.pointer = store, store.pointer()
        self.live_name, self.live = store.load_live(self.pointer)
        self.base = self.live if self.live_name == self.pointer.base else store.load(self.pointer.base)
        #: The live model without the companies of watches. Its name stays the same when a watch is added.
        self.parent = self._without_watched(self.live_name)
        self._chosen = self._choice(self.pointer)

    @property
    def comparable_live(self) -> Model:
        return self.live if self._is_comparable(self.live) else self.base

    def name_of(self, candidate: Model) -> str:
        """In the store, where the starter has a name and no version."""
        return self.pointer.base if candidate.version == self.base.version else candidate.version

    def references(self, withdrawn: bool) -> dict[str, Model]:
        """The live model, then the best before it. Putting a refused model live starts that record anew.

        If they learned from labels that have been `withdrawn`, only the base is left.
        """
        base = {self.pointer.base: self.base}
        if withdrawn:
            return base
        models = {self.live_name: self.live}
        for name in self._champions():
            with contextlib.suppress(InputError):
                models[name] = (models | base).get(name) or self.store.load(name)
        return {name: model for name, model in models.items() if self._is_comparable(model)} or base

    def changed_by_operator(self) -> bool:
        """Whether another model has been put live or pinned since. A new watch is no such change."""
        return self._chosen != self._choice(self.store.pointer())

    def _choice(self, pointer: Pointer) -> tuple[str, bool]:
        return self._without_watched(pointer.version), pointer.pinned

    def _without_watched(self, version: str) -> str:
        with contextlib.suppress(InputError):
            if (entry := self.store.entry(version)) and entry.extends:
                return entry.extends
        return version

    def _champions(self) -> tuple[str, ...]:
        with contextlib.suppress(InputError):
            if (entry := self.store.entry(self.live_name)) and entry.verdict and entry.verdict.passed:
                return entry.verdict.champions
        return ()

    def _is_comparable(self, model: Model) -> bool:
        """A new release's starter may have other sectors than the models built on the old one."""
        return model.taxonomy.ids == self.base.taxonomy.ids

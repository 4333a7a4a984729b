"""Text in, sectors out: `Tagger.starter().tag(title, text)`."""

from typing import TYPE_CHECKING, Any

from classifier.compiled import prefer_compiled

if TYPE_CHECKING:
    from classifier.tagger import Tagger

__all__ = ["Tagger"]

prefer_compiled()


def __getattr__(name: str) -> Any:
    # Commands that never tag should not wait for NumPy.
    if name == "Tagger":
        from classifier.tagger import Tagger

        return Tagger
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

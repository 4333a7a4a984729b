"""The record that every corpus reader yields."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Document:
    """An article. Empty `labels` means "no sector"; None means that its labels are unknown."""

    id: str
    title: str
    text: str
    labels: tuple[str, ...] | None = None
    published: datetime | None = None
    url: str | None = None


def distinct_labels(names: Iterable[str]) -> tuple[str, ...]:
    """In order, with single spaces, and without the blank ones."""
    return tuple(dict.fromkeys(filter(None, (" ".join(name.split()) for name in names))))

"""One request, as a page or a call of the API sees it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from aiohttp import web
from multidict import MultiDict
from yarl import URL

from classifier.errors import InputError
from classifier.model.file import Model
from stream.archive import Archive
from stream.archive.filter import Filter
from stream.archive.keys import END
from stream.archive.results import Found, Results
from stream.records.fiction import DEMO_MARK
from stream.settings import Settings
from stream.watches.filters import read_home_filter
from stream.watches.store import Watches
from stream.web.access import Upload, token_of
from stream.web.console import Console
from stream.web.rendering import render

Pairs = list[tuple[str, str]]

PAGE = 50
#: A search that takes longer shows what it has found, and offers to go on.
_SEARCH_SECONDS = 0.1


@dataclass(frozen=True)
class Visit:
    console: Console
    archive: Archive
    url: URL
    #: The variable part of the path.
    id: str = ""
    form: MultiDict[str] = field(default_factory=MultiDict)
    files: Mapping[str, Upload] = field(default_factory=dict)
    body: bytes = b""

    @property
    def settings(self) -> Settings:
        return self.console.settings

    @cached_property
    def model(self) -> Model:
        """The same all through the request, even if another goes live meanwhile."""
        return self.console.model

    def watches(self) -> Watches:
        return Watches(self.settings.home)

    def text(self, name: str) -> str:
        return self.url.query.get(name, "").strip()

    def number(self, name: str, default: int, most: int = END, least: int = 1) -> int:
        return whole_number(name, text, least, most) if (text := self.url.query.get(name)) else default

    def pairs(self, *others: str) -> Pairs:
        """The parameters that have a value, apart from these."""
        return [(name, value) for name, value in self.url.query.items() if value and name not in others]

    def filter(self, pairs: Iterable[tuple[str, str]]) -> Filter:
        return read_home_filter(self.settings.home, self.archive, pairs, lambda: self.model)

    def page_of(self, filter: Filter, limit: int = PAGE) -> Results:
        return self.archive.search(
            filter, before=self.number("before", END), limit=limit, seconds=_SEARCH_SECONDS
        )

    def article(self, id: str) -> Found:
        if not (found := self.archive.find(id)):
            raise web.HTTPNotFound(
                text="The archive has no such article. It may have expired or been purged."
            )
        return found

    def render(self, template: str, status: int = 200, /, **values: object) -> web.Response:
        return render(template, status, **page_frame(self.console), **values)


def page_frame(console: Console) -> dict[str, object]:
    """What surrounds every page."""
    settings = console.settings
    return {"is_demo": (settings.home / DEMO_MARK).exists(), "signs_in": bool(token_of(settings))}


def whole_number(name: str, text: str, least: int = 0, most: int = END) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most}")
    return int(text)

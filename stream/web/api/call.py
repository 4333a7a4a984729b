"""A call of the API: its function says what it does, takes and gives, and the rest is declared here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from classifier.errors import InputError
from stream.filter_parameters import PARAMETERS
from stream.web.visit import Visit


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    #: Its JSON Schema.
    schema: dict[str, Any]


def text(name: str, description: str) -> Parameter:
    return Parameter(name, description, {"type": "string"})


def number(name: str, description: str, least: int, most: int) -> Parameter:
    return Parameter(name, description, {"type": "integer", "minimum": least, "maximum": most})


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    #: Takes the visit, and the body if it has a parameter of that name.
    function: Callable[..., Any]
    parameters: tuple[Parameter, ...] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def types(self) -> dict[str, Any]:
        """Of the `body`, if there is one, and of the `return`."""
        return {name: kind for name, kind in self.function.__annotations__.items() if name != "visit"}

    def answer(self, visit: Visit) -> bytes:
        if unused := (visit.url.query.keys() & PARAMETERS.keys()) - {own.name for own in self.parameters}:
            raise InputError(f"{self.path} cannot be filtered by {min(unused)}")
        if "body" not in self.types:
            return msgspec.json.encode(self.function(visit))
        try:
            body = msgspec.json.decode(visit.body, type=self.types["body"])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"the body is not as /api/openapi.json describes: {error}") from None
        return msgspec.json.encode(self.function(visit, body))

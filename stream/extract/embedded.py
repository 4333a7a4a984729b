"""The article's text where a script would draw it: in JSON-LD, or in the data of the page's scripts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from turbohtml import Document

from stream.extract.fragments import fragment_text

SHORTEST = 250

_LINKED_BODY = re.compile(r'"articleBody"\s*:\s*(?=")')
_DATA_START = re.compile(r"\s*(?:(?:window\.|var |let |const )[\w.$]+\s*=\s*)?(?=[{\[])")
_BODY_KEY = re.compile(
    r"(?:article|story|post|full)?_?(?:body|content|text|paragraphs|blocks)_?(?:html|text|elements|blocks)?",
    re.I,
)
_TEXT_KEYS = ("text", "html", "value", "content", "rendered", "body")
_CHILD_KEYS = ("children", "content", "blocks", "json", "data", "model")
_NO_TEXT = re.compile(r"image|photo|video|embed|advert|^ad$|related|promo|caption|newsletter", re.IGNORECASE)
_RUN_TYPES = ("text", "span", "link", "hyperlink")
_DECODER = json.JSONDecoder(strict=False)
_MAX_DEPTH = 12
_COMPARED = 40


def linked_body(scripts: list[str], longer_than: int) -> str:
    for script in scripts:
        if len(script) > longer_than and (match := _LINKED_BODY.search(script)):
            with suppress(json.JSONDecodeError):
                copy = _DECODER.raw_decode(script, match.end())[0]
                if len(copy) > longer_than and len(text := fragment_text(copy)) > longer_than:
                    return text
    return ""


def scripted_body(document: Document, title: str, visible: list[str]) -> str:
    """The data also holds other stories, so a body must bear the page's title, or go on from its text."""
    best = ""
    openings = [line[:_COMPARED] for line in visible if len(line) >= _COMPARED]
    for record in _records(document):
        own = _text_of(record.get("title") or record.get("headline"), 0)
        is_titled = bool(own and title) and _same_title(own, title)
        for key, value in record.items():
            if _BODY_KEY.fullmatch(key) and len(markup := _text_of(value, 0)) > max(len(best), SHORTEST):
                if is_titled or (not title and not openings):
                    best = max(best, fragment_text(markup), key=len)
                elif openings and not own and openings[0] in (text := fragment_text(markup)):
                    best = max(best, text, key=len)
    return best


def _same_title(one: str, other: str) -> bool:
    words, others = (set(re.findall(r"\w+", title.lower())) for title in (one, other))
    return len(words & others) >= 0.6 * max(len(words), len(others))


def _records(document: Document) -> Iterator[dict[str, object]]:
    """Every object, at any depth, in the scripts that are only data."""
    for script in document.iter_elements("script"):
        if len(text := script.text) > SHORTEST and (start := _DATA_START.match(text)):
            values: list[object] = []
            with suppress(ValueError, RecursionError):
                values.append(_DECODER.raw_decode(text, start.end())[0])
            for value in values:
                if isinstance(value, dict):
                    yield value
                    values += value.values()
                elif isinstance(value, list):
                    values += value


def _text_of(value: object, depth: int) -> str:
    """A string as it is, and the blocks of a rich-text editor as lines."""
    if isinstance(value, str):
        return value
    if depth < _MAX_DEPTH and isinstance(value, list):
        is_line = any(
            isinstance(part, dict) and _type_of(part) in _RUN_TYPES and "content" not in part
            for part in value
        )
        parts = [_text_of(part, depth + 1) for part in value]
        return "".join(parts) if is_line else "<br>".join(filter(None, parts))
    if depth < _MAX_DEPTH and isinstance(value, dict) and not _NO_TEXT.search(_type_of(value)):
        key = next((key for key in (*_TEXT_KEYS, *_CHILD_KEYS) if value.get(key)), "")
        return _text_of(value.get(key), depth + 1)
    return ""


def _type_of(block: dict[str, object]) -> str:
    return str(block.get("type") or block.get("_type") or block.get("nodeType") or "")

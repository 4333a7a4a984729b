"""The article's text where a script would draw it: in JSON-LD, or in the data of the page's scripts."""

import json
import re
from contextlib import suppress
from itertools import product

from turbohtml import Document

from stream.extract.fragments import fragment_text

SHORTEST = 250

_LINKED_BODY = re.compile(r'"articleBody"\s*:\s*(?=")')
_DATA_START = re.compile(r"\s*(?:(?:window\.|var |let |const )[\w.$]+\s*=\s*)?(?=[{\[])")
_BODY_WORDS = product(
    ("", "article", "story", "post", "full"),
    ("body", "content", "text", "paragraphs", "blocks"),
    ("", "html", "text", "elements", "blocks"),
)
_BODY_KEYS = frozenset(
    key
    for words in (" ".join(words).split() for words in _BODY_WORDS)
    for camel in ["".join(map(str.title, words))]
    for spelling in (camel, camel[0].lower() + camel[1:], camel.lower(), "_".join(words))
    for key in (spelling, spelling.replace("Html", "HTML"))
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
    for record, value in _bodies(document):
        if len(markup := _text_of(value, 0)) > max(len(best), SHORTEST):
            own = _text_of(record.get("title") or record.get("headline"), 0)
            if (own and title and _same_title(own, title)) or (not title and not openings):
                best = max(best, fragment_text(markup), key=len)
            elif openings and not own and openings[0] in (text := fragment_text(markup)):
                best = max(best, text, key=len)
    return best


def _same_title(one: str, other: str) -> bool:
    words, others = (set(re.findall(r"\w+", title.lower())) for title in (one, other))
    return len(words & others) >= 0.6 * max(len(words), len(others))


def _bodies(document: Document) -> list[tuple[dict[str, object], object]]:
    """The values that are named like a body, each with its object, in the scripts that are only data."""
    found: list[tuple[dict[str, object], object]] = []

    def note(record: dict[str, object]) -> dict[str, object]:
        if not _BODY_KEYS.isdisjoint(record):
            found.extend([(record, value) for key, value in record.items() if key in _BODY_KEYS])
        return record

    decoder = json.JSONDecoder(strict=False, object_hook=note)
    for script in document.find_all("script"):
        if len(text := script.text) > SHORTEST and (start := _DATA_START.match(text)):
            with suppress(ValueError, RecursionError):
                decoder.raw_decode(text, start.end())
    return found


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

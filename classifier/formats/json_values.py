"""The values of a JSON array or of JSON Lines, one at a time."""

import json
import re
from collections.abc import Iterator

from classifier.errors import InputError
from classifier.formats.decoding import Text, lines, pieces

MAX_ITEM_CHARACTERS = 2**26
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
# People copy JSON with its comments, or inside a Markdown fence.
_NOTES = re.compile(r"\s*+(?:(?:#|//|```).*\s*+)*+")
_OBJECTS = re.compile(_NOTES.pattern + r"(?:\{|(?P<array>\[)\s*[{\]])")
_ITEM_START = re.compile(r"[^\s,]")


def holds_json_objects(text: Text) -> bool:
    return _OBJECTS.match(next(pieces(text), "")) is not None


def json_values(text: Text, source: str) -> Iterator[tuple[str, object]]:
    """Each value, after the words that say where it is."""
    if (opening := _OBJECTS.match(next(pieces(text), ""))) and opening["array"]:
        items = _items(text, source, opening.end("array"))
        yield from ((f"{source}, item {n}", item) for n, item in enumerate(items, 1))
        return
    for number, line in enumerate(lines(text), 1):
        if (line := line.strip().lstrip("\ufeff")) and not line.startswith(("#", "//", "```")):
            try:
                yield f"{source}, line {number}", _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _invalid(source, number, error) from error


def _items(text: Text, source: str, at: int) -> Iterator[object]:
    rest = filter(None, pieces(text))
    held, first_line = next(rest), 1
    while True:
        at = found.start() if (found := _ITEM_START.search(held, at)) else len(held)
        if held.startswith("]", at):
            break
        try:
            item, at = _DECODER.raw_decode(held, at)
        except (ValueError, RecursionError) as error:
            # The item may only be cut by the end of what is held.
            if len(held) - at > MAX_ITEM_CHARACTERS or not (more := next(rest, "")):
                raise _invalid(source, first_line, error) from error
            first_line += held.count("\n", 0, at)
            held, at = held[at:] + more, 0
        else:
            yield item
    if not _NOTES.fullmatch(held, at + 1) or any(map(str.strip, rest)):
        raise _invalid(source, first_line, json.JSONDecodeError("Extra data", held, at))


def _invalid(source: str, first_line: int, error: Exception) -> InputError:
    line = first_line + getattr(error, "lineno", 1) - 1
    cause = getattr(error, "msg", "too deep or too long")
    return InputError(f"{source}, line {line}: not valid JSON ({cause}); expected one object a line")

"""The values of a JSON array or of JSON Lines, one at a time."""

import json
import re
from collections.abc import Iterator

from classifier.errors import InputError
from classifier.formats.decoding import Text, lines, pieces

MAX_ITEM_CHARACTERS = 2**26
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_ITEM_START = re.compile(r"[^\s,]")


def json_values(text: Text, source: str) -> Iterator[tuple[str, object]]:
    """Each value, after the words that say where it is."""
    if next(pieces(text), "").lstrip().startswith("["):
        yield from ((f"{source}, item {n}", item) for n, item in enumerate(_items(text, source), 1))
        return
    for number, line in enumerate(lines(text), 1):
        if (line := line.strip().lstrip("\ufeff")) and not line.startswith(("#", "//", "```")):
            try:
                yield f"{source}, line {number}", _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _invalid(source, number, error) from error


def _items(text: Text, source: str) -> Iterator[object]:
    rest = filter(None, pieces(text))
    held = next(rest)
    at, first_line = held.index("[") + 1, 1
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
    if held[at + 1 :].strip() or any(map(str.strip, rest)):
        raise _invalid(source, first_line, json.JSONDecodeError("Extra data", held, at))


def _invalid(source: str, first_line: int, error: Exception) -> InputError:
    line = first_line + getattr(error, "lineno", 1) - 1
    cause = getattr(error, "msg", "too deep or too long")
    return InputError(f"{source}, line {line}: not valid JSON ({cause}); expected one object a line")

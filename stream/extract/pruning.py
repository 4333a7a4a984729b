"""Cut from a page's bytes what does not hold the article, which is most of them, before it is parsed."""

import re
from typing import Final

# Ten times as fast as `bytes.find`, so that a page can be searched once for each name.
from stringzilla import count, find, rfind

from stream.extract.document import check_bytes, check_tags

Span = tuple[int, int]

_UNREAD: Final = (b"svg", b"select")
_MENUS: Final = (b"nav", b"footer")
#: An element that holds one of these may say something about the article, and stays.
_TELLING: Final = (b"<h1", b"<time", b"<article", b"<main", b"datePublished")
#: Where WordPress, Disqus and those who copy them start the readers' comments.
_COMMENTS: Final = (b' id="comments"', b' id="disqus_thread"')
_BOXES: Final = (b"<div", b"<section", b"<aside")
_CANONICAL: Final = re.compile(rb"""rel=["']?canonical""")
_AFTER_NAME: Final = frozenset(b" >\n\t\r")
_OPENING_TAG_BYTES: Final = 300
_FEWEST_PARAGRAPHS: Final = 4
#: An element with under a third of the paragraphs below the headline may hold only a summary,
#: unless it has so many.
_LEAST_SHARE: Final = 1 / 3
_SURE_PARAGRAPHS: Final = 8
_MAX_HEADINGS: Final = 3
_HEADING_BYTES: Final = 1000
#: Three words and the start of a fourth.
_FOUR_WORDS: Final = re.compile(rb'[\s>]((?:[^\s<>="]{1,40}+ ){3}[^\s<>="])')


class PrunedPage:
    """Only elements that are closed as they were opened are cut, and JSON-LD is moved to the head."""

    def __init__(self, html: bytes) -> None:
        check_bytes(html)
        linked_data: list[bytes] = []
        html = _without_code(_without_code(html, b"script", linked_data), b"style", linked_data)
        check_tags(html)
        end: int = find(html, b"</head>")
        if end < 0 or _is_in_comment(html, end):
            head, self._body = _without_furniture(html), b""
        else:
            head, self._body = html[:end], html[end:]
        self._head = b"".join([head, *linked_data])

    def whole(self) -> bytes:
        return self._head + _without_furniture(self._body)

    def around_headline(self) -> bytes | None:
        """The head, and the part of the body where the article should be, if the markup shows one."""
        word: int = find(self._body, b"canonical")
        if word >= 0 and _CANONICAL.search(self._body, word - len('rel="')):
            return None  # What belongs in the head may then be anywhere.
        headline = _find_headline(self._head, self._body)
        story = _story(self._body, headline) if headline >= 0 else b""
        return self._head + _without_furniture(_without(story, b"aside", _TELLING)) if story else None


def _find_headline(head: bytes, body: bytes) -> int:
    """Where the first `h1` starts that the head repeats some words of, or -1."""
    for start, end in _closed(body, b"h1")[:_MAX_HEADINGS]:
        for words in _FOUR_WORDS.finditer(body, start, min(end, start + _HEADING_BYTES)):
            if find(head, words[1]) >= 0:
                return start
    return -1


def _story(body: bytes, headline: int) -> bytes:
    """The `article` or `main` around the headline. Failing that, all from there to the readers' comments."""
    last = len(body)
    for mark in _COMMENTS:
        if (at := find(body, mark, headline, last)) >= 0:
            tag: int = rfind(body, b"<", headline, at)
            if body.startswith(_BOXES, tag):  # A heading in the article may have that id too.
                last = tag
    below: int = count(body, b"</p>", headline, last)
    least = max(_FEWEST_PARAGRAPHS, min(int(_LEAST_SHARE * below), _SURE_PARAGRAPHS))
    for name in (b"article", b"main"):
        for start, end in _closed(body, name):
            is_story = start < headline < end and count(body, b"</p>", headline, end) >= least
            if is_story and not _is_in_comment(body, start) and not _is_in_comment(body, end):
                return body[start:end]
    if below < max(_FEWEST_PARAGRAPHS, count(body, b"</p>", 0, headline)) or _is_in_comment(body, last):
        return b""
    return _without(body[:headline], b"div", _TELLING) + body[headline:last]


def _without_code(html: bytes, name: bytes, linked_data: list[bytes]) -> bytes:
    """Cut the scripts or the styles, which do not nest. Those that are JSON-LD join `linked_data`."""
    kept: list[bytes] = []
    at, tag, closing = 0, b"<" + name, b"</" + name + b">"
    start = _opening(html, tag, 0)
    while start >= 0:
        end: int = find(html, closing, start)
        if end < 0:
            break
        end += len(closing)
        following = _opening(html, tag, start + 1)
        if 0 <= following < end:  # Either the script writes another, or its own tag stood in a comment.
            start = _opening(html, tag, end)
            continue
        kept.append(html[at:start])
        is_linked = find(html, b"ld+json", start, min(end, start + _OPENING_TAG_BYTES)) >= 0
        if is_linked and not _is_in_comment(kept[-1], start - at):
            linked_data.append(html[start:end])
        at, start = end, following
    kept.append(html[at:])
    return b"".join(kept)


def _without_furniture(html: bytes) -> bytes:
    for name in _UNREAD:
        html = _without(html, name, ())
    for name in _MENUS:
        html = _without(html, name, _TELLING)
    return html


def _without(html: bytes, name: bytes, unless: tuple[bytes, ...]) -> bytes:
    """Cut the elements of that name, but for those that hold any of `unless`."""
    kept: list[bytes] = []
    at = 0
    for start, end in _closed(html, name):
        if not any(find(html, part, start, end) >= 0 for part in unless):
            kept.append(html[at:start])
            at = end
    kept.append(html[at:])
    return b"".join(kept)


def _closed(html: bytes, name: bytes) -> list[Span]:
    """The outermost elements of that name that have their closing tag."""
    spans: list[Span] = []
    opened: list[int] = []
    tag, closing = b"<" + name, b"</" + name + b">"
    following = end = _opening(html, tag, 0)
    while (opened or following >= 0) and (end := find(html, closing, end)) >= 0:
        while 0 <= following < end:
            opened.append(following)
            following = _opening(html, tag, following + 1)
        end += len(closing)
        if opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, end))
    return spans


def _opening(html: bytes, tag: bytes, start: int) -> int:
    """Where the next such tag starts, or -1. `tag` is as in "<nav", which "<nav-bar>" is not."""
    last = len(html) - 1
    at: int = find(html, tag, start, last)
    while at >= 0 and html[at + len(tag)] not in _AFTER_NAME:
        at = find(html, tag, at + 1, last)
    return at


def _is_in_comment(html: bytes, at: int) -> bool:
    start: int = rfind(html, b"<!--", 0, at)
    return start >= 0 and bool(find(html, b"-->", start, at) < 0)

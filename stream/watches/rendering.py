"""A digest as HTML, Markdown or a chat message. In each, publishers' text stays text."""

import re
from collections.abc import Iterator
from functools import cache

import jinja2

from stream.terminal import printable
from stream.watches.digest import Digest, DigestItem

_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&!$]")
#: Chat services share no way to escape, so what any of them acts on becomes a look-alike.
_LOOK_ALIKES = str.maketrans("@<>[]*_~`|#\\", "＠‹›［］∗＿∼ˋ∣＃＼")


def as_html(digest: Digest) -> str:
    """A whole page with inline styles, which is what mail clients show."""
    return _template().render(digest=digest)


def as_markdown(digest: Digest) -> str:
    def text(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", printable(words).strip())

    def link(words: str, url: str | None) -> str:
        return f"[{text(words)}]({url})" if url else text(words)

    blocks = [f"# {text(digest.title)}", text(digest.subtitle)]
    for section in digest.sections:
        blocks.append(f"## {text(section.heading)}" if section.heading else "")
        for item in section.items:
            lines = [f"**{link(item.headline, item.sources[0].url)}**"]
            lines += [f"*{text(words)}*" for words in item.statements]
            sources = ", ".join(link(source.publisher, source.url) for source in item.sources)
            lines.append(f"{item.time:%d %b %H:%M %Z} · {sources}")
            blocks.append("- " + "  \n  ".join(lines))
    blocks.append(_more(digest.left_out))
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_chat(digest: Digest, room: int) -> tuple[str, str]:
    """The title, and a body of as many whole stories as fit in `room` characters."""
    blocks = list(_chat_blocks(digest))
    shown, used = 0, len(digest.title) + len(_more(10**6))
    while shown < len(blocks) and ((used := used + len(blocks[shown]) + 2) <= room or not shown):
        shown += 1
    body = [*blocks[:shown], _more(digest.left_out + len(blocks) - shown)]
    return _inert(digest.title), "\n\n".join(filter(None, body)) or _inert(digest.subtitle)


def _chat_blocks(digest: Digest) -> Iterator[str]:
    for section in digest.sections:
        for number, item in enumerate(section.items):
            heading = [_inert(section.heading)] if section.heading and not number else []
            yield "\n".join([*heading, *_chat_lines(item, digest.title)])


def _chat_lines(item: DigestItem, title: str) -> Iterator[str]:
    if not title.endswith(item.headline):
        yield f"• {_inert(item.headline)}"
    yield from map(_inert, item.statements)
    yield item.sources[0].url or _inert(item.sources[0].publisher)


def _inert(text: str) -> str:
    return " ".join(printable(text).translate(_LOOK_ALIKES).split())


def _more(stories: int) -> str:
    return f"And {stories:,} more." if stories else ""


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("stream.watches", "")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("digest.html")

"""Records that other producers may write, and the names and headers made of users' labels."""

import re
from datetime import UTC
from functools import cache

import msgspec
import zstandard

from classifier import Tagger
from classifier.errors import InputError
from stream.records.article import MAX_PAGE_BYTES, decode_article, encode_article
from stream.records.dead import decode_dead_letter
from stream.records.event import Event
from stream.records.label import decode_label, label_message
from stream.topics import TopicNames
from stream.worker.child import tag_records
from stream.worker.outcomes import Failed
from tests.fuzz.target import Target

_HEAD = b"""{"schema": 1, "id": "wire-1", "url": "https://www.example.com/a", "title": "Bank lends",\
"feed": {"id": "f", "name": "Wire"}, "summary": "<b>A bank</b> lends.", "text_policy": "snippet",\
"published": "2026-05-04T08:00:00+02:00", "first_seen": "0001-01-01T00:00:00Z",\
"content_type": "text/html; charset=utf-8"}\n"""
_PAGE = b"<h1>Bank lends</h1><p>The bank said that it would lend more.</p>"
_ARTICLES = (
    _HEAD + _PAGE,
    _HEAD + zstandard.compress(_PAGE),
    b'{"id": "a"}\n' + zstandard.ZstdCompressor(write_content_size=False).compress(_PAGE * 3),
)
_WORDS = (b"null", b"\\ud800", b"\\u0000", b"9999-12-31T23:59:59", b"0001-01-01", b"-23:59", b"//[", b"]")
_NAMES = TopicNames("p" * 100)


@cache
def _tagger():
    return Tagger.starter()


def _in_utc(*moments):
    return all(moment is None or moment.tzinfo is UTC for moment in moments)


def _article(content):
    try:
        article, page = decode_article(content)
    except InputError:
        return
    assert article.id and len(page) <= MAX_PAGE_BYTES and _in_utc(article.published, article.first_seen)
    assert decode_article(encode_article(article, page)) == (article, page)


def _outcome(content):
    (outcome,), _ = tag_records(_tagger(), [content])
    if isinstance(outcome, Failed):
        assert outcome.cause != "error", outcome.detail
    else:
        assert msgspec.json.decode(outcome.event, type=Event).id == outcome.id


def _dead_letter(content):
    try:
        letter = decode_dead_letter(content)
    except InputError:
        return
    assert _in_utc(letter.failed)
    assert decode_dead_letter(msgspec.json.encode(letter)) == letter


def _label(content):
    try:
        label = decode_label(content)
    except InputError:
        return
    assert label.id and all(label.sectors) and _in_utc(label.time, label.published)
    assert decode_label(label_message(_NAMES, label).value) == label


def _topic_name(content):
    ids = set(content.decode(errors="surrogateescape").split("\n"))
    names = {_NAMES.sector(id) for id in ids}
    assert len(names) == len(ids) and all(re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name) for name in names)


article = Target(_article, _ARTICLES, _WORDS)
outcome = Target(_outcome, _ARTICLES, _WORDS)
dead_letter = Target(
    _dead_letter,
    (
        b"""{"schema": 1, "id": "9f", "article": "a", "cause": "crash", "detail": "It ended.", "size": 3,
        "failed": "2026-05-04T08:00:00Z", "topic": "t", "partition": 0, "offset": 7, "original": "YWJj"}""",
    ),
    _WORDS,
)
label = Target(
    _label,
    (
        b"""{"id": "a", "title": "Bank", "sectors": ["banking", "media"], "source": "import",
        "time": "2026-05-04T08:00:00-05:00", "published": "2026-05-04 08:00:00"}""",
    ),
    _WORDS,
)
topic_name = Target(
    _topic_name, ("banking\nÉnergie & eau\nEnergie-eau\n中文\n".encode(),), (b"\n", b".", b"_")
)

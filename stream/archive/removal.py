"""Retention, and removing a publisher on purpose."""

from datetime import datetime
from urllib.parse import urlsplit

from stream.archive.keys import key_at, seconds
from stream.archive.store import Archive
from stream.archive.terms import facet_word
from stream.archive.writing import writing
from stream.records.label import withdrawal_message
from stream.topics import Topics

_BATCH = 500


def expire(archive: Archive, before: datetime, limit: int = _BATCH) -> int:
    """Remove up to `limit` unlabelled articles that were first seen before this time."""
    sql = "SELECT key FROM articles WHERE key < ? AND first_seen < ? AND NOT labelled LIMIT ?"
    with writing(archive) as writer:
        rows = archive.db.execute(sql, (key_at(before), seconds(before), limit)).fetchall()
        for (key,) in rows:
            writer.remove(key)
    return len(rows)


def publisher_named(text: str) -> str:
    """`example.com`, from that or from any address on the site."""
    text = text.strip()
    try:
        host = urlsplit(text if "//" in text else f"//{text}").hostname or text
    except ValueError:
        host = text
    return host.removeprefix("www.")


def purge(archive: Archive, topics: Topics, publisher: str) -> tuple[int, int]:
    """Remove its articles and withdraw their labels, which carry the text. Gives the number of each."""
    sql = "SELECT key, id, labelled FROM words JOIN articles ON key = words.rowid WHERE words MATCH ? LIMIT ?"
    articles = labels = 0
    while rows := archive.db.execute(sql, (facet_word(("publisher", publisher)), _BATCH)).fetchall():
        labelled = [id for _, id, has_label in rows if has_label]
        if labelled:
            topics.publish([withdrawal_message(topics.names, id) for id in labelled])
        with writing(archive) as writer:
            for id in labelled:
                writer.put_label(id, None)
            for key, _, _ in rows:
                writer.remove(key)
        articles, labels = articles + len(rows), labels + len(labelled)
    return articles, labels

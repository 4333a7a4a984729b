"""Looking at dead letters, and sending them round again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from classifier.errors import InputError
from stream.records.article import decode_article
from stream.records.dead import DeadLetter, decode_dead_letter
from stream.topics import Message, Record, Topics
from stream.topics.interface import batches

_TITLE_CHARACTERS = 300
_REPLAYED_AT_ONCE = 200


class Replayed(Struct, frozen=True):
    letter: DeadLetter
    #: Why it could not be sent, if it could not.
    problem: str | None = None


def waiting_letters(topics: Topics) -> list[DeadLetter]:
    """Those not yet replayed, oldest first, with their headlines and without their original bytes."""
    letters: dict[str, DeadLetter] = {}
    for id, letter in _decoded(topics.read_all(topics.names.dead)):
        if letter:
            letters[id] = _described(letter)
        else:
            letters.pop(id, None)
    return sorted(letters.values(), key=lambda letter: letter.failed)


def find_letter(topics: Topics, name: str) -> DeadLetter:
    """The latest with this id or article id, whole."""
    letters = (letter for _, letter in _decoded(topics.read_all(topics.names.dead)) if letter)
    named = (letter for letter in letters if name in (letter.id, letter.article))
    if not (latest := max(named, key=lambda letter: letter.failed, default=None)):
        raise InputError(f"no dead letter has the id or article {name}")
    return latest


def replay(topics: Topics, chosen: Callable[[DeadLetter], bool]) -> Iterator[Replayed]:
    """Send each chosen letter's record again, in the transaction that withdraws the letter."""
    names = topics.names
    with topics.exclusive("replay"):
        # Chosen beforehand: a record that fails again makes a new letter, which waits for the next replay.
        wanted = {letter.id for letter in waiting_letters(topics) if chosen(letter)}
        for records in batches(topics.read_all(names.dead), _REPLAYED_AT_ONCE):
            messages: list[Message] = []
            results = []
            for id, letter in _decoded(records):
                if letter and id in wanted:
                    wanted.remove(id)
                    key, headers = (letter.article or id).encode(), (("replay", id.encode()),)
                    article = Message(names.articles, key, letter.original, headers)
                    if not (problem := _why_not_sent(topics, letter, article)):
                        messages += article, Message(names.dead, id.encode(), None)
                    results.append(Replayed(letter, problem))
            if messages:
                topics.publish(messages)
            yield from results


def _why_not_sent(topics: Topics, letter: DeadLetter, article: Message) -> str | None:
    if not letter.is_whole:
        return f"only {len(letter.original)} of its {letter.size} bytes could be kept"
    if article.size > (limit := topics.max_bytes(article.topic)):
        return f"it has {article.size} bytes, and {article.topic} takes {limit}"
    return None


def _described(letter: DeadLetter) -> DeadLetter:
    with suppress(InputError):
        article, _ = decode_article(letter.original.partition(b"\n")[0])
        letter = replace(letter, title=article.title[:_TITLE_CHARACTERS], url=article.url, feed=article.feed)
    return replace(letter, original=b"")


def _decoded(records: Iterable[Record]) -> Iterator[tuple[str, DeadLetter | None]]:
    """Each key with its letter, or with None where that has been withdrawn."""
    for record in records:
        with suppress(InputError):
            letter = None if record.value is None else decode_dead_letter(record.value)
            yield (record.key or b"").decode(errors="replace"), letter

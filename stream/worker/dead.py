"""Looking at dead letters, and sending them round again."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from classifier.errors import InputError
from stream.records.article import decode_article
from stream.records.dead import DeadLetter, decode_dead_letter
from stream.topics import Message, Topics

_TITLE_CHARACTERS = 300


class Replayed(Struct, frozen=True):
    letter: DeadLetter
    #: Why it could not be sent, if it could not.
    problem: str | None = None


def waiting_letters(topics: Topics) -> list[DeadLetter]:
    """Those not yet replayed, oldest first, with their headlines and without their original bytes."""
    letters: dict[str, DeadLetter] = {}
    for id, letter in _read(topics):
        if letter:
            letters[id] = _described(letter)
        else:
            letters.pop(id, None)
    return sorted(letters.values(), key=lambda letter: letter.failed)


def _described(letter: DeadLetter) -> DeadLetter:
    with suppress(InputError):
        article, _ = decode_article(letter.original.partition(b"\n")[0])
        letter = replace(letter, title=article.title[:_TITLE_CHARACTERS], url=article.url, feed=article.feed)
    return replace(letter, original=b"")


def find_letter(topics: Topics, name: str) -> DeadLetter:
    """The latest with this id or article id, whole."""
    latest = None
    for _, letter in _read(topics):
        if letter and name in (letter.id, letter.article) and (not latest or letter.failed > latest.failed):
            latest = letter
    if not latest:
        raise InputError(f"no dead letter has the id or article {name}")
    return latest


def replay(topics: Topics, chosen: Callable[[DeadLetter], bool]) -> Iterator[Replayed]:
    """Send each chosen letter's record again, in the transaction that withdraws the letter."""
    names = topics.names
    with topics.exclusive("replay"):
        # Chosen beforehand: a record that fails again makes a new letter, which waits for the next replay.
        wanted = {letter.id for letter in waiting_letters(topics) if chosen(letter)}
        for id, letter in _read(topics):
            if not letter or id not in wanted:
                continue
            wanted.remove(id)
            article = Message(
                names.articles, (letter.article or id).encode(), letter.original, (("replay", id.encode()),)
            )
            if not letter.is_whole:
                yield Replayed(
                    letter, f"only {len(letter.original)} of its {letter.size} bytes could be kept"
                )
            elif article.size > (limit := topics.max_bytes(names.articles)):
                yield Replayed(letter, f"it has {article.size} bytes, and {names.articles} takes {limit}")
            else:
                topics.publish([article, Message(names.dead, id.encode(), None)])
                yield Replayed(letter)


def _read(topics: Topics) -> Iterator[tuple[str, DeadLetter | None]]:
    with topics.reader([topics.names.dead]) as reader:
        for record in reader.until_end():
            with suppress(InputError):
                letter = None if record.value is None else decode_dead_letter(record.value)
                yield (record.key or b"").decode(errors="replace"), letter

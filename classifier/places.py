"""Countries with their names, adjectives and best-known places."""

from classifier.starter.tables import items, rows
from classifier.text.tokens import fold, tokenise
from classifier.text.words import STOP_WORDS


def place_words() -> set[str]:
    """The last word of each place's name or adjective, where it is no ordinary word."""
    names = (name for row in rows("places.tsv") for cell in list(row.values())[1:] for name in items(cell))
    words = {fold(next(token for token in reversed(tokenise(name)) if token != ".")) for name in names}
    ordinary = {
        "street",
        "house",
        "valley",
        "island",
        "islands",
        "bank",
        "town",
        "coast",
        "republic",
        "delta",
    }
    return words - ordinary - STOP_WORDS | {"us"}

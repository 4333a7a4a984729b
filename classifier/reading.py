"""Reading an article once: its words, companies and descriptors."""

from collections.abc import Iterable
from dataclasses import dataclass

from classifier.activities.phrases import TRIGGER, phrase_book
from classifier.companies.descriptors import Descriptor
from classifier.companies.finder import CompanyFinder, NamedCompany
from classifier.knowledge import Knowledge
from classifier.places import PLACE_START, gazetteer
from classifier.text.words import Words, WordTable


@dataclass(frozen=True, slots=True)
class Reading:
    title: str
    text: str
    words: Words
    #: Most salient first.
    companies: list[NamedCompany]
    #: Those with a domain, whether attached to a company or standing alone.
    descriptors: list[Descriptor]


class Reader:
    """It remembers the words that it has seen, so keep it; and give each thread its own."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._finder = CompanyFinder(knowledge)
        self._table = WordTable(
            [*self._finder.word_classes(), (TRIGGER, phrase_book().phrases), (PLACE_START, gazetteer())]
        )

    def read(self, title: str, text: str, proposed: Iterable[str] = ()) -> Reading:
        words = self._table.read(title, text)
        return Reading(title, text, words, *self._finder.find(words, proposed))

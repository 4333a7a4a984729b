"""Reading an article once: its words, companies and descriptors."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import final

from classifier.companies.capitals import with_capitals
from classifier.companies.descriptors import Descriptor
from classifier.companies.finder import CompanyFinder, NamedCompany, word_classes
from classifier.companies.foreign import without_elisions
from classifier.companies.recogniser import Recogniser, bundled_recogniser
from classifier.knowledge import Knowledge
from classifier.places import PLACE_START, Gazetteer, gazetteer
from classifier.text.words import Words, WordTable


@final
class Reading:
    def __init__(
        self,
        title: str,
        text: str,
        words: Words,
        companies: list[NamedCompany],
        descriptors: list[Descriptor],
    ) -> None:
        self.title = title
        self.text = text
        self.words = words
        #: Most salient first.
        self.companies = companies
        #: Those with a domain, whether attached to a company or standing alone.
        self.descriptors = descriptors


class Reader:
    """It remembers the words that it has seen, so keep it; and give each thread its own."""

    def __init__(
        self, knowledge: Knowledge, recogniser: Recogniser | None = None, places: Gazetteer | None = None
    ) -> None:
        recogniser, places = recogniser or bundled_recogniser(), places or gazetteer()
        self._knowledge = knowledge
        self._finder = CompanyFinder(knowledge, recogniser, places)
        classes = [*word_classes(knowledge), (PLACE_START, places)]
        self._table = WordTable(classes, recogniser.rows)

    def read(self, title: str, text: str, proposed: Iterable[str] = ()) -> Reading:
        return self.read_many([(title, text)], [proposed])[0]

    def read_many(
        self, articles: Sequence[tuple[str, str]], proposals: Iterable[Iterable[str]] | None = None
    ) -> list[Reading]:
        """Faster than one by one, with the same answers."""
        words = [self._table.read(self._cased(title), text) for title, text in articles]
        found = self._finder.find(words, repeat(()) if proposals is None else proposals)
        return [
            Reading(*article, own, *each) for article, own, each in zip(articles, words, found, strict=True)
        ]

    def read_foreign(self, title: str, text: str) -> Reading:
        """An article that is not in English gives its companies, and no descriptors."""
        words = self._table.read(without_elisions(title), without_elisions(text))
        return Reading(title, text, words, self._finder.find_foreign(words), [])

    def _cased(self, title: str) -> str:
        if not title.islower():
            return title
        return with_capitals(self._knowledge, title, self._table.read(title, ""))

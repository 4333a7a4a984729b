"""The second of two steps: which mentions are one company, and whether it is one that we know."""

from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec import Struct

from classifier.companies.descriptors import Descriptor
from classifier.companies.mentions import Mention
from classifier.english import cues
from classifier.english.contexts import THE
from classifier.knowledge import Company, Knowledge
from classifier.results import Ticker
from classifier.text.names import name_key
from classifier.text.tickers import same_market, symbol_key
from classifier.text.tokens import slug, spell
from classifier.text.words import CAPITAL, STOP, Words

#: The score from which a name is a company's, and the score for one that another recogniser proposes.
_CONVINCING, _PROPOSED = 0.75, 0.1
#: The words of its sector that an article needs, before an ambiguous name means an obscure company.
_ON_TOPIC = 2
_NO_SHORT_FORM = cues.VAGUE | cues.PLACE | cues.GIVEN_NAME | cues.HEAD | cues.ENDING | STOP
_BEFORE_SURNAME = cues.GIVEN_NAME | cues.PERSON_TITLE


class NamedCompany(Struct, gc=False):
    """A company in one article. `known` is its entry in the knowledge base."""

    id: str
    name: str
    known: Company | None
    mentions: list[Mention] = []
    descriptors: list[Descriptor] = []
    #: Descriptor keys inside the name of a company with no sectors, as in "Nordavia Airlines".
    name_keys: tuple[str, ...] = ()
    salience: float = 0.0

    @property
    def tickers(self) -> tuple[Ticker, ...]:
        """Those that the article states, then the known ones on other markets."""
        known = self.known.tickers if self.known else ()
        stated = dict.fromkeys(ticker for mention in self.mentions for ticker in mention.tickers)
        first = [next((k for k in known if not t.mic and _is_listing(k, t)), t) for t in stated]
        others = (k for k in known if not any(t.mic and same_market(k.mic, t.mic) for t in first))
        return tuple(dict.fromkeys((*first, *others))) if stated else known


def text_key(folded: list[str]) -> str:
    if len(folded) == 1:
        return folded[0]
    return " ".join(folded).replace(" - ", " ").removeprefix(f"{THE} ")


class Linker:
    """For one article."""

    def __init__(self, knowledge: Knowledge, topics: dict[str, frozenset[int]], words: Words) -> None:
        self._knowledge, self._topics, self._words = knowledge, topics, words
        self._companies: dict[str, NamedCompany] = {}
        self._short_forms: dict[str, NamedCompany] = {}
        self._ending_at: dict[int, NamedCompany] = {}

    def link(self, mentions: Iterable[Mention], proposed: Collection[str] = ()) -> list[NamedCompany]:
        folded = self._words.folded
        groups: dict[str, list[Mention]] = {}
        for mention in mentions:
            groups.setdefault(text_key(folded[mention.start : mention.name_end]), []).append(mention)
        doubtful = []
        # Longer names first, so that a short form finds its owner.
        for key, group in sorted(groups.items(), key=lambda item: -len(item[0])):
            scores = [mention.score for mention in group]
            best = max(scores)
            if best == 1 or (best + sum(scores) / len(scores)) / 2 >= (
                _PROPOSED if key in proposed else _CONVINCING
            ):
                self._admit(key, group)
            else:
                doubtful.append((key, group))
        for key, group in doubtful:
            first, spelling = group[0], group[0].spelling
            defined = _is_abbreviation(self._words, first) and self._ending_at.get(first.start - 1)
            owner = (
                defined
                or self._short_forms.get(key)
                or (spelling and self._companies.get(self._knowledge.companies[spelling.company].id))
            )
            if owner:
                owner.mentions += filter(self._is_no_surname, group)
        return list(self._companies.values())

    def _admit(self, key: str, group: list[Mention]) -> None:
        words, first = self._words, max(group, key=lambda mention: mention.score)
        known, longer = self._known(group, first), self._short_forms.get(key)
        if bracket := next((m.start - 1 for m in group if _is_abbreviation(words, m)), 0):
            # It means what stands before it, which may be no company.
            if not (owner := self._ending_at.get(bracket) or self._ending_at.get(bracket - 1)):
                return
            company = owner
        elif longer and not (known and _stands_alone(known, first, longer)):
            company = longer
        elif known:
            company = self._companies.setdefault(known.id, NamedCompany(known.id, known.name, known))
        else:
            name = spell(words.tokens[first.start : first.name_end])
            # A known company's id is its own, even where the names agree.
            id = slug(name) + "-unlisted" * (slug(name) in self._knowledge.by_id)
            if not id:
                return
            # "O'Hara Ltd" and "OHara Ltd" have one id, and are one company.
            company = self._companies.setdefault(id, NamedCompany(id, name, None))
        company.mentions += (m for m in group if m is first or self._is_no_surname(m))
        if not (first.spelling and first.spelling.brand):
            for end in range(first.start + 1, first.name_end):
                if end > first.start + 1 or not words.classes[first.start] & _NO_SHORT_FORM:
                    self._short_forms.setdefault(text_key(words.folded[first.start : end]), company)
        self._ending_at.update((mention.end, company) for mention in group)

    def _known(self, group: list[Mention], first: Mention) -> Company | None:
        """A stated ticker wins over the spelling."""
        spelling = first.spelling
        company = self._knowledge.companies[spelling.company] if spelling else None
        stated = [ticker for mention in group for ticker in mention.tickers]
        if company and any(_is_listing(own, ticker) for ticker in stated for own in company.tickers):
            return company
        start = self._words.folded[first.start][:3]
        for listed in (other for ticker in stated for other in self._knowledge.with_ticker(ticker)):
            if any(name_key(text).startswith(start) for text in listed.spellings):
                return listed
        if not (spelling and company):
            return None
        is_one_word = " " not in spelling.text
        if company.tickers and any(ticker.mic not in (None, "OTCM") for ticker in stated):
            # It may have a listing that we lack, but a name that others share is more likely another firm's.
            return None if spelling.ambiguous or (is_one_word and not company.prominent) else company
        if company.prominent or not (spelling.ambiguous and is_one_word) or company.id in self._companies:
            return company
        on_topic = (len(self._stems & self._topics[s]) for s in company.sectors if s in self._topics)
        return company if company.source != "starter" or max(on_topic, default=0) >= _ON_TOPIC else None

    @cached_property
    def _stems(self) -> set[int]:
        return set(self._words.stems.tolist())

    def _is_no_surname(self, mention: Mention) -> bool:
        """Once a company is settled, "in Apple" means it, though "Fiona Apple" still does not."""
        before = self._words.classes[mention.start - 1]
        return mention.score > _CONVINCING or not (before & CAPITAL and before & _BEFORE_SURNAME)


def _stands_alone(known: Company, mention: Mention, longer: NamedCompany) -> bool:
    """Whether a known name means its own company, though a longer name in the article begins with it.

    "Amazon" beside Amazon Web Services does. "Apollo" beside Apollo Tyres does not.
    """
    if mention.tickers or (longer.known and longer.known.parent == known.id):
        return True
    if not (mention.spelling and known.prominent):
        return False
    return not mention.spelling.ambiguous or (longer.known is None and mention.spelling.text == known.name)


def _is_abbreviation(words: Words, mention: Mention) -> bool:
    """Whether it is initials in brackets after their words: "Jaguar Land Rover (JLR)"."""
    tokens, start = words.tokens, mention.start
    if tokens[start - 1] != "(" or tokens[start + 1] != ")" or not tokens[start][:2].isupper():
        return False
    letters = tokens[start].removesuffix("s").lower()
    initials = [word[0] for word in words.folded[max(start - 3 - len(letters), 0) : start - 1]]
    return sum(letter in initials for letter in letters) >= max(2, len(letters) - 1)


def _is_listing(known: Ticker, stated: Ticker) -> bool:
    return symbol_key(known.symbol) == symbol_key(stated.symbol) and same_market(known.mic, stated.mic)

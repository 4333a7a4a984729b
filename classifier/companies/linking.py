"""The second of two steps: which mentions are one company, and whether it is one that we know."""

from collections.abc import Collection
from typing import Final, final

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
_CONVINCING: Final = 0.75
_PROPOSED: Final = 0.1
#: The words of its sector that an article needs, before an ambiguous name means an obscure company.
_ON_TOPIC: Final = 2
_NO_SHORT_FORM: Final = cues.VAGUE | cues.PLACE | cues.GIVEN_NAME | cues.HEAD | cues.ENDING | STOP
_BEFORE_SURNAME: Final = cues.GIVEN_NAME | cues.PERSON_TITLE


@final
class NamedCompany:
    """A company in one article. `known` is its entry in the knowledge base."""

    def __init__(self, id: str, name: str, known: Company | None) -> None:
        self.id, self.name, self.known = id, name, known
        self.mentions: list[Mention] = []
        self.descriptors: list[Descriptor] = []
        #: Descriptor keys inside the name of a company with no sectors, as in "Nordavia Airlines".
        self.name_keys: tuple[str, ...] = ()
        self.salience = 0.0

    @property
    def tickers(self) -> tuple[Ticker, ...]:
        """Those that the article states, then the known ones on other markets."""
        known = self.known.tickers if self.known else ()
        stated = [ticker for mention in self.mentions for ticker in mention.tickers]
        if not stated:
            return known
        first = [next((k for k in known if not t.mic and _is_listing(k, t)), t) for t in stated]
        others = (k for k in known if not any(t.mic and same_market(k.mic, t.mic) for t in first))
        return tuple(dict.fromkeys((*first, *others)))


def text_key(folded: list[str]) -> str:
    if len(folded) == 1:
        return folded[0]
    return " ".join(folded).replace(" - ", " ").removeprefix(f"{THE} ")


@final
class _Group:
    """The mentions that have one name."""

    def __init__(self, key: str, mention: Mention) -> None:
        self.key = key
        self.mentions = [mention]
        self.best = mention
        self.total = mention.score

    def add(self, mention: Mention) -> None:
        self.mentions.append(mention)
        self.total += mention.score
        if mention.score > self.best.score:
            self.best = mention

    def score(self) -> float:
        best = self.best.score
        return best if best == 1 else (best + self.total / len(self.mentions)) / 2


def _longest_first(group: _Group) -> int:
    return -len(group.key)


@final
class Linker:
    """For one article."""

    def __init__(self, knowledge: Knowledge, topics: dict[str, frozenset[int]], words: Words) -> None:
        self._knowledge, self._topics, self._words = knowledge, topics, words
        self._companies: dict[str, NamedCompany] = {}
        self._short_forms: dict[str, NamedCompany] = {}
        self._ending_at: dict[int, NamedCompany] = {}
        self._stems: set[int] = set()

    def link(self, mentions: list[Mention], proposed: Collection[str] = ()) -> list[NamedCompany]:
        if not proposed and all(mention.score < _CONVINCING for mention in mentions):
            return []
        folded = self._words.folded
        groups: dict[str, _Group] = {}
        for mention in mentions:
            key = text_key(folded[mention.start : mention.name_end])
            if key in groups:
                groups[key].add(mention)
            else:
                groups[key] = _Group(key, mention)
        doubtful = []
        # A short form must find its owner there already.
        for group in sorted(groups.values(), key=_longest_first):
            if group.score() >= (_PROPOSED if group.key in proposed else _CONVINCING):
                self._admit(group)
            else:
                doubtful.append(group)
        for group in doubtful:
            if owner := self._owner(group):
                owner.mentions += [m for m in group.mentions if self._is_no_surname(m)]
        return list(self._companies.values())

    def _owner(self, group: _Group) -> NamedCompany | None:
        """The company, found by surer mentions, that a doubtful name stands for."""
        first = group.mentions[0]
        if _is_abbreviation(self._words, first) and first.start - 1 in self._ending_at:
            return self._ending_at[first.start - 1]
        if group.key in self._short_forms:
            return self._short_forms[group.key]
        spelling = first.spelling
        return self._companies.get(self._knowledge.companies[spelling.company].id) if spelling else None

    def _admit(self, group: _Group) -> None:
        words, best = self._words, group.best
        known, longer = self._known(group), self._short_forms.get(group.key)
        if bracket := next((m.start - 1 for m in group.mentions if _is_abbreviation(words, m)), 0):
            # It means what stands before it, which may be no company.
            if not (owner := self._ending_at.get(bracket) or self._ending_at.get(bracket - 1)):
                return
            company = owner
        elif longer and not (known and _stands_alone(known, best, longer)):
            company = longer
        elif known:
            company = self._companies.setdefault(known.id, NamedCompany(known.id, known.name, known))
        else:
            name = spell(words.tokens[best.start : best.name_end])
            if not (id := slug(name)):
                return
            if id in self._knowledge.by_id:  # A known company's id is its own, even where the names agree.
                id += "-unlisted"
            # "O'Hara Ltd" and "OHara Ltd" have one id, and are one company.
            company = self._companies.setdefault(id, NamedCompany(id, name, None))
        for mention in group.mentions:
            self._ending_at[mention.end] = company
            if mention is best or self._is_no_surname(mention):
                company.mentions.append(mention)
        if not (best.spelling and best.spelling.brand):
            for end in range(best.start + 1, best.name_end):
                if end > best.start + 1 or not words.classes[best.start] & _NO_SHORT_FORM:
                    self._short_forms.setdefault(text_key(words.folded[best.start : end]), company)

    def _known(self, group: _Group) -> Company | None:
        """A stated ticker wins over the spelling, and so does a namesake in a stated country."""
        spelling = group.best.spelling
        company = self._knowledge.companies[spelling.company] if spelling else None
        stated = [ticker for mention in group.mentions for ticker in mention.tickers]
        if stated and (listed := self._listed(stated, company, group.key)):
            return listed
        if not (spelling and company):
            return None
        country = next((mention.country for mention in group.mentions if mention.country), "")
        if country and company.country not in (None, country) and not spelling.brand:
            longer = self._knowledge.with_longer_name(group.key)
            namesakes = [other for other in longer if other.prominent and other.country == country]
            if len(namesakes) == 1:
                return namesakes[0]
            if namesakes and spelling.ambiguous:
                return None
        is_one_word = " " not in spelling.text
        if stated and company.tickers and any(ticker.mic not in (None, "OTCM") for ticker in stated):
            # It may have a listing that we lack, but a name that others share is more likely another firm's.
            return None if spelling.ambiguous or (is_one_word and not company.prominent) else company
        if company.prominent or not (spelling.ambiguous and is_one_word) or company.id in self._companies:
            return company
        return company if company.source != "starter" or self._is_on_topic(company) else None

    def _listed(self, stated: list[Ticker], named: Company | None, key: str) -> Company | None:
        """The company with one of these tickers, if its name starts like the article's."""
        if named and any(_is_listing(own, ticker) for ticker in stated for own in named.tickers):
            return named
        start = key.partition(" ")[0][:3]
        for ticker in stated:
            for listed in self._knowledge.with_ticker(ticker):
                if any(name_key(text).startswith(start) for text in listed.spellings):
                    return listed
        return None

    def _is_on_topic(self, company: Company) -> bool:
        for sector in company.sectors:
            if sector in self._topics:
                self._stems = self._stems or set(self._words.stems.tolist())
                if len(self._stems & self._topics[sector]) >= _ON_TOPIC:
                    return True
        return False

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

"""Testing one event against filters in memory, with the same answers as a search of the archive."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from classifier.results import ActivityTag
from stream.archive.facets import Facet, Involvement, facets, involvements
from stream.archive.filter import LINKED, Condition, Filter
from stream.archive.keys import first_key
from stream.archive.query import Either, Every, Query, Term, Without, parse_query, wanted_terms
from stream.archive.words import capitals_in, lead_and_rest, words_of
from stream.records.event import Event
from stream.records.story import Relation

_WRITTEN_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0dff\xad])+")
_BEFORE, _AFTER = 60, 160


class Match(Struct, frozen=True):
    #: The ids of the article's own companies, so a subsidiary's and not its owner's.
    companies: tuple[str, ...] = ()
    #: As they were typed.
    words: tuple[str, ...] = ()


class Searchable:
    """An event, prepared once for any number of filters and only as far as they ask."""

    def __init__(self, event: Event, relation: Relation | None = None) -> None:
        self.event = event
        self.relation = relation

    @cached_property
    def facets(self) -> dict[str, set[str]]:
        values = defaultdict(set)
        for kind, value in facets(self.event):
            values[kind].add(value)
        return values

    @cached_property
    def involvements(self) -> list[Involvement]:
        return involvements(self.event)

    @cached_property
    def opening(self) -> str:
        """The words of the headline and the lead, each between spaces. No phrase crosses a line."""
        return f" {words_of(self.event.title)} \n {words_of(lead_and_rest(self.event.text)[0])} "

    @cached_property
    def whole(self) -> str:
        return f"{self.opening}\n {words_of(lead_and_rest(self.event.text)[1])} "

    @cached_property
    def capitals(self) -> set[str]:
        return capitals_in(f"{self.event.title} {self.event.text}")


class Matcher:
    def __init__(self, filter: Filter) -> None:
        self.filter = filter
        groups, self._conditions = list(filter.groups()), filter.conditions()
        #: Those that the conditions do not imply.
        self._groups = [group for group in groups if not self._conditions or group[0] not in LINKED]
        self._query = parse_query(filter.words)
        self._terms = list(wanted_terms(self._query))
        self._low, self._high = filter.key_range()
        #: Unless empty, every match has one of these companies, and one of these words.
        self.companies = frozenset[str]().union(*(ids for kind, ids in groups if kind == "company"))
        self.words = frozenset(_needed_words(self._query))

    def match(self, article: Searchable) -> Match | None:
        filter = self.filter
        if filter.first and article.relation != "first":
            return None
        for kind, values in self._groups:
            if values.isdisjoint(article.facets[kind]):
                return None
        if (filter.since or filter.until) and not self._low <= first_key(article.event) < self._high:
            return None
        chosen = []
        for condition in self._conditions:
            if not (met := [own for own in article.involvements if _meets(own, condition)]):
                return None
            chosen += met
        companies: tuple[str, ...] = ()
        words: tuple[str, ...] = ()
        if self._query.parts:
            if not _holds(self._query, article, filter.about):
                return None
            words = tuple({term.typed: 0 for term in self._terms if _holds(term, article, filter.about)})
        if ids := self.companies:
            chosen = chosen or article.involvements
            companies = tuple({own.company: 0 for own in chosen if own.company in ids or own.parent in ids})
        return Match(companies, words)

    def chooses(self, event: Event, activity: ActivityTag) -> bool:
        """Whether this is one of the activities of a matching article that the filter asks for."""
        types, roles, statuses = (frozenset(self.filter.values(kind)) for kind in LINKED[1:])
        condition = Condition(self.companies, types, roles, statuses, about=False)
        alone = replace(event, activities=(activity,))
        return any(own.activity and _meets(own, condition) for own in involvements(alone))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the filter's words stand in a headline or a paragraph, in order and apart."""
        if not (phrases := self._phrases_in(text)):
            return []
        written = [
            (word, found) for found in _WRITTEN_WORD.finditer(text) for word in words_of(found[0]).split()
        ]
        words, spans = [word for word, _ in written], list[tuple[int, int]]()
        for at, (word, first) in enumerate(written):
            for phrase, capitals in phrases.get(word, ()):
                if words[at : at + len(phrase)] == phrase:
                    start, end = first.start(), written[at + len(phrase) - 1][1].end()
                    if capitals_in(text[start:end]).issuperset(capitals):
                        if spans and start < spans[-1][1]:
                            start, end = spans[-1][0], max(end, spans.pop()[1])
                        spans.append((start, end))
        return spans

    def excerpt(self, text: str) -> str:
        """A short passage around the first of the filter's words, or nothing."""
        for line in text.split("\n") if self._terms else ():
            for start, end in self.spans(line)[:1]:
                before, after = line[:start], line[end:]
                if len(before) > _BEFORE:
                    before = "…" + before[-_BEFORE:].split(" ", 1)[-1]
                if len(after) > _AFTER:
                    after = after[:_AFTER].rsplit(" ", 1)[0] + "…"
                return before + line[start:end] + after
        return ""

    def _phrases_in(self, text: str) -> dict[str, list[tuple[list[str], tuple[str, ...]]]]:
        """By first word, each with the words that must be in capitals."""
        present, phrases = f" {words_of(text)} ", defaultdict(list)
        for term in self._terms:
            for phrase in (spelling.split() for spelling in term.spellings if f" {spelling} " in present):
                phrases[phrase[0]].append((phrase, term.capitals))
        return phrases


class FilterIndex:
    """Many filters, of which an event tries only those that share a company, a word or a value with it."""

    def __init__(self, filters: Mapping[str, Filter]) -> None:
        self._matchers = {name: Matcher(filter) for name, filter in filters.items()}
        self._by_facet: dict[Facet, list[str]] = defaultdict(list)
        #: By id, and by whether the article must be about the company.
        self._by_company: dict[tuple[str, bool], list[str]] = defaultdict(list)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._always: list[str] = []
        self._needs_whole_text = False
        for name, matcher in self._matchers.items():
            if matcher.companies:
                for company in matcher.companies:
                    self._by_company[company, matcher.filter.about].append(name)
            elif matcher.words:
                self._needs_whole_text |= not matcher.filter.about
                for word in matcher.words:
                    self._by_word[word].append(name)
            elif choices := matcher.filter.choices:
                for value in choices[0].values:
                    self._by_facet[choices[0].kind, value].append(name)
            else:
                self._always.append(name)

    def matching(self, event: Event, relation: Relation | None = None) -> dict[str, Match]:
        article = Searchable(event, relation)
        names = dict.fromkeys(self._candidates(article))
        return {name: match for name in names if (match := self._matchers[name].match(article))}

    def _candidates(self, article: Searchable) -> Iterator[str]:
        yield from self._always
        for own in article.involvements if self._by_company else ():
            for company in filter(None, (own.company, own.parent)):
                yield from self._by_company.get((company, False), ())
                if own.about:
                    yield from self._by_company.get((company, True), ())
        for kind, values in article.facets.items() if self._by_facet else ():
            for value in values:
                yield from self._by_facet.get((kind, value), ())
        if self._by_word:
            words = (article.whole if self._needs_whole_text else article.opening).split()
            for word in self._by_word.keys() & words:
                yield from self._by_word[word]


def _meets(own: Involvement, condition: Condition) -> bool:
    companies, activities, roles, statuses, about = condition
    return (
        (not about or own.about)
        and (not companies or own.company in companies or own.parent in companies)
        and (not activities or own.activity in activities)
        and (not roles or own.role in roles)
        and (not statuses or own.status in statuses)
    )


def _holds(query: Query, article: Searchable, about: bool) -> bool:
    match query:
        case Term(_, spellings, capitals):
            text = article.opening if about else article.whole
            return any(f" {s} " in text for s in spellings) and all(c in article.capitals for c in capitals)
        case Every(parts):
            return all(_holds(part, article, about) for part in parts)
        case Either(parts):
            return any(_holds(part, article, about) for part in parts)
        case Without(part):
            return not _holds(part, article, about=False)


def _needed_words(query: Query) -> set[str]:
    """Words of which every match has one, if there are such. Long words are the rarer."""
    match query:
        case Term(_, spellings):
            return {max(spelling.split(), key=len) for spelling in spellings}
        case Every(parts):
            return max(
                map(_needed_words, parts), key=lambda words: min(map(len, words), default=0), default=set()
            )
        case Either(parts):
            each = list(map(_needed_words, parts))
            return set[str]().union(*each) if all(each) else set()
        case Without():
            return set()

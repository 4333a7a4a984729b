"""From mentions to companies: merge aliases, settle doubtful names, rank by salience."""

import math
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from classifier.companies.context import CONVINCING
from classifier.companies.descriptors import Descriptor, DescriptorFinder, is_proper
from classifier.companies.mentions import Mention, MentionScanner, has_title_case
from classifier.english import cues
from classifier.knowledge import Company, Knowledge
from classifier.places import place_words
from classifier.text.tokens import fold, slug, spell, tokenise
from classifier.text.words import STOP, WordClass, Words

_TITLE_WEIGHT = 3.0
_CITED_WEIGHT = 0.1
#: Under half of spaCy's organisations are companies, so one more cue is needed.
_PROPOSED_POINTS = 1.5
#: The token at which a mention counts half as much as one in the first words.
_HALF_WEIGHT_AT = 120
_IS_SURE, _IS_FREE, _START = attrgetter("sure"), attrgetter("free"), attrgetter("start")
_LIST_MARKS = frozenset({",", "and"})
_NO_SHORT_FORM = cues.VAGUE | cues.PLACE | cues.GIVEN_NAME | cues.HEAD | cues.ENDING | STOP


class NamedCompany(Struct, gc=False):
    """A company in one article. `known` is its entry in the knowledge base."""

    id: str
    name: str
    known: Company | None
    mentions: list[Mention] = []
    descriptors: list[Descriptor] = []
    #: Descriptor keys inside an unknown company's own name, as in "Nordavia Airlines".
    name_keys: tuple[str, ...] = ()
    salience: float = 0.0


def prominence(position: int, words: Words) -> float:
    """News puts its subject first."""
    if position < words.body:
        return _TITLE_WEIGHT
    return 0.25 + 1.5 * _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + position - words.body)


class CompanyFinder:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._descriptors = DescriptorFinder(knowledge.lexicon)
        self._topics = {sector: frozenset(stems) for sector, stems in knowledge.lexicon.topics.items()}

    def word_classes(self) -> list[WordClass]:
        names = self._knowledge.names
        return [
            *cues.WORDS.items(),
            (cues.HEAD, self._descriptors.head_words()),
            (cues.PLACE, place_words()),
            (cues.NAME_START, names.first_words()),
            (cues.SMALL_NAME_START, names.small_starts),
        ]

    def find(self, words: Words, proposed: Iterable[str] = ()) -> tuple[list[NamedCompany], list[Descriptor]]:
        """The companies, most salient first, and the descriptors that name a domain.

        `proposed` holds names that another recogniser takes for organisations.
        """
        descriptors = self._descriptors.find(words)
        headline_end = words.body if has_title_case(words) else 0
        mentions = MentionScanner(self._knowledge.names, words, descriptors, headline_end).scan()
        descriptors = [d for d in descriptors if d.end <= headline_end or not is_proper(words, d)]
        groups: dict[int | str, list[Mention]] = {}
        people, folded = set(), words.folded
        for mention in mentions:
            key = (
                mention.spelling.company
                if mention.spelling
                else _key(folded[mention.start : mention.name_end])
            )
            groups.setdefault(key, []).append(mention)
            if mention.misfit and not mention.spelling:
                people.add(folded[mention.end - 1])
        extra = {_key([fold(token) for token in tokenise(name)]) for name in proposed}
        companies = self._settle(words, groups, people, extra)
        named = {p for company in companies for m in company.mentions for p in range(m.start, m.end)}
        _rank(words, companies)
        return companies, [d for d in descriptors if d.keys and d.end - 1 not in named]

    def _settle(
        self, words: Words, groups: dict[int | str, list[Mention]], people: set[str], proposed: set[str]
    ) -> list[NamedCompany]:
        companies: dict[str, NamedCompany] = {}
        short_forms: dict[str, NamedCompany] = {}
        doubtful = []
        # Longer names first, so that a short form finds its owner.
        for key, mentions in sorted(
            groups.items(), key=lambda group: group[1][0].start - group[1][0].name_end
        ):
            if not any(map(_IS_SURE, mentions)):
                doubtful.append((key, mentions))
            elif isinstance(key, str) and key in short_forms:
                short_forms[key].mentions += mentions
            else:
                self._admit(words, key, mentions, companies, short_forms)
        stems: set[int] = set()
        edges = {edge for c in companies.values() for m in c.mentions for edge in (m.start, -m.end)}
        for key, mentions in doubtful:
            first = mentions[0]
            written = key if isinstance(key, str) else _key(words.folded[first.start : first.name_end])
            if written in short_forms:
                short_forms[written].mentions += mentions
                continue
            if isinstance(key, str):
                if first.misfit or key in people:
                    continue
                if len(mentions) == 1 and not (first.context.points or _is_beside(first, edges)):
                    continue
                points = _points(mentions) + (_PROPOSED_POINTS if key in proposed else 0)
                points += 0.25 * min(sum(map(_IS_FREE, mentions)) - 1, 3)
            else:
                company = self._knowledge.companies[key]
                points = (1 if written in proposed else 0) - (CONVINCING if written in people else 0)
                if (known_points := _known_points(words, company, mentions)) is not None:
                    points += known_points
                    if points < CONVINCING:
                        stems = stems or set(words.stems.tolist())
                        points += self._topic_points(company, stems)
            if edges and points < CONVINCING:
                points += max(_list_points(words, mention, edges) for mention in mentions)
            if points >= CONVINCING:
                self._admit(words, key, mentions, companies, short_forms)
                edges.update(edge for mention in mentions for edge in (mention.start, -mention.end))
        return list(companies.values())

    def _topic_points(self, company: Company, stems: set[int]) -> float:
        """For the words of the company's sectors, and of business, among the article's stems."""
        topics = self._topics
        own_words = max((len(stems & topics[s]) for s in company.sectors if s in topics), default=0)
        on_topic = min(own_words, 3) + min(len(stems & topics.get("business", frozenset())), 2) / 2
        return on_topic * (0.5 if company.prominent else 0.25)

    def _admit(
        self,
        words: Words,
        key: int | str,
        mentions: list[Mention],
        companies: dict[str, NamedCompany],
        short_forms: dict[str, NamedCompany],
    ) -> None:
        first = next((mention for mention in mentions if mention.sure), mentions[0])
        if isinstance(key, int):
            known = self._knowledge.companies[key]
            company = NamedCompany(known.id, known.name, known)
        else:
            name = spell(words.tokens[first.start : first.name_end])
            keys = self._descriptors.keys_in_name(words, first.start, first.name_end)
            id = slug(name)
            # A known company's id is its own, even where the names agree.
            id += "-unlisted" if id in self._knowledge.by_id else ""
            company = NamedCompany(id, name, None, name_keys=keys)
        # "O'Hara Ltd" and "OHara Ltd" have one id, and are one company.
        company = companies.setdefault(company.id, company)
        company.mentions += mentions
        if not (first.spelling and first.spelling.brand):
            for end in range(first.start + 1, first.name_end + 1):
                if end > first.start + 1 or not words.classes[first.start] & _NO_SHORT_FORM:
                    short_forms.setdefault(_key(words.folded[first.start : end]), company)
        for mention in mentions:
            if mention.context.initials:
                short_forms.setdefault(mention.context.initials.lower(), company)


def _key(folded: list[str]) -> str:
    return " ".join(folded).replace(" - ", " ")


def _points(mentions: list[Mention]) -> float:
    """The best cue counts in full, and the others half."""
    if len(mentions) == 1:
        return mentions[0].context.points
    points = [mention.context.points for mention in mentions]
    return (sum(points) + max(points)) / 2


def _known_points(words: Words, company: Company, mentions: list[Mention]) -> float | None:
    """How likely an ambiguous spelling is to mean the company here. None if nothing speaks for it."""
    free = sum(map(_IS_FREE, mentions))
    misfits = sum(mention.misfit for mention in mentions)
    points = _points(mentions) - (1.0 if misfits > len(mentions) / 2 else 0.0)
    if any(m.context.initials == ticker.symbol for m in mentions for ticker in company.tickers):
        points += CONVINCING
    if not (free or points > 0 or len(mentions) > 1):
        return None
    if company.prominent:
        in_headline = mentions[0].start < words.body <= mentions[-1].start
        return points + min(free, 2) * 0.75 + 0.5 * in_headline
    return points + min(free, 2) * 0.25


def _is_beside(mention: Mention, edges: set[int]) -> bool:
    return mention.end + 1 in edges or 1 - mention.start in edges or 2 - mention.start in edges


def _list_points(words: Words, mention: Mention, edges: set[int]) -> float:
    """Names in one list are of one kind. `edges` has companies' starts, and their ends negated."""
    if not mention.free:
        return 0.0
    before, after = words.tokens[mention.start - 1], words.tokens[mention.end]
    follows = before in _LIST_MARKS and (
        1 - mention.start in edges
        or (before == "and" and 2 - mention.start in edges and words.tokens[mention.start - 2] == ",")
    )
    leads = after in _LIST_MARKS and mention.end + 1 in edges
    if (follows and (before == "and" or after == "and")) or (leads and (after == "and" or before == ",")):
        return CONVINCING
    return 1.0 if follows or leads else 0.0


def _rank(words: Words, companies: list[NamedCompany]) -> None:
    weights = []
    for company in companies:
        mentions = company.mentions = (
            sorted(
                (m for m in company.mentions if not m.misfit or m.context.points or _is_the_name(words, m)),
                key=_START,
            )
            or company.mentions
        )
        company.descriptors = [m.context.descriptor for m in mentions if m.context.descriptor]
        weights.append(
            sum(prominence(m.start, words) * (_CITED_WEIGHT if m.context.cited else 1) for m in mentions)
        )
    top = max(weights, default=1.0)
    for company, weight in zip(companies, weights, strict=True):
        company.salience = (1 - math.exp(-weight / 2.5)) * (weight / top) ** 0.25
    companies.sort(key=lambda company: -company.salience)


def _is_the_name(words: Words, mention: Mention) -> bool:
    """Once a company is settled, "in Apple" means it, though "Fiona Apple" still does not."""
    return not words.classes[mention.start - 1] & (cues.GIVEN_NAME | cues.PERSON_TITLE)

"""An article's companies, most salient first: find the names, link them, and read what stands beside them."""

import math
from collections.abc import Iterable, Sequence
from typing import Final, final

from classifier.companies.context import Surroundings
from classifier.companies.descriptors import Descriptor, DescriptorFinder, is_proper
from classifier.companies.foreign import foreign_mentions
from classifier.companies.inputs import inputs_of
from classifier.companies.known import known_names
from classifier.companies.linking import Linker, text_key
from classifier.companies.linking import NamedCompany as NamedCompany
from classifier.companies.mentions import Mention, has_title_case, start_of
from classifier.companies.naming import PLAUSIBLE, find_mentions
from classifier.companies.origins import stated_country
from classifier.companies.recogniser import Recogniser
from classifier.english import cues
from classifier.knowledge import Knowledge
from classifier.places import Gazetteer, place_words
from classifier.text.tickers import market_words
from classifier.text.tokens import fold, tokenise
from classifier.text.words import WordClass, Words

#: A span that scores less is no mention, even of a company that the article names elsewhere.
_FAINTEST: Final = 0.02
_TITLE_WEIGHT: Final = 3.0
_CITED_WEIGHT: Final = 0.1
#: The token at which a mention counts half as much as one in the first words.
_HALF_WEIGHT_AT: Final = 120


def prominence(position: int, words: Words) -> float:
    """News puts its subject first."""
    if position < words.body:
        return _TITLE_WEIGHT
    return 0.25 + 1.5 * _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + position - words.body)


def word_classes(knowledge: Knowledge) -> list[WordClass]:
    return [*cue_classes(knowledge), *knowledge.names.word_classes()]


def cue_classes(knowledge: Knowledge) -> list[WordClass]:
    return [
        *knowledge.lexicon.cues.items(),
        (cues.HEAD, DescriptorFinder(knowledge.lexicon).head_words()),
        (cues.PLACE, place_words()),
        (cues.MARKET, {*market_words(), *"(<["}),
    ]


@final
class CompanyFinder:
    def __init__(self, knowledge: Knowledge, recogniser: Recogniser, places: Gazetteer) -> None:
        self._knowledge, self._recogniser, self._places = knowledge, recogniser, places
        self._descriptors = DescriptorFinder(knowledge.lexicon)
        self._topics = {sector: frozenset(stems) for sector, stems in knowledge.lexicon.topics.items()}

    def find(
        self, articles: Sequence[Words], proposals: Iterable[Iterable[str]]
    ) -> list[tuple[list[NamedCompany], list[Descriptor]]]:
        """For each article, the companies, and the descriptors that name a domain.

        `proposals` holds, for each, names that another recogniser takes for organisations.
        """
        # One step for all the articles, then the next: its tables stay in the processor's cache.
        descriptors = [self._common_descriptors(words) for words in articles]
        known = [known_names(self._knowledge, words) for words in articles]
        inputs = map(inputs_of, articles, known, descriptors)
        spans = [self._recogniser.spans(own, _FAINTEST) for own in list(inputs)]
        mentions = list(map(find_mentions, articles, spans, known, descriptors))
        return list(map(self._link, articles, descriptors, mentions, proposals))

    def _common_descriptors(self, words: Words) -> list[Descriptor]:
        headline_end = words.body if has_title_case(words) else 0
        return [d for d in self._descriptors.find(words) if d.end <= headline_end or not is_proper(words, d)]

    def _link(
        self, words: Words, descriptors: list[Descriptor], mentions: list[Mention], proposed: Iterable[str]
    ) -> tuple[list[NamedCompany], list[Descriptor]]:
        surroundings, named = Surroundings(words, descriptors), set[int]()
        for mention in mentions:
            if mention.score >= PLAUSIBLE:
                descriptor = surroundings.descriptor_of(mention)
                if descriptor and descriptor.keys:
                    mention.score = 1.0
                if mention.spelling:
                    mention.country = stated_country(self._places, words, mention, descriptor)
        keys = {text_key([fold(token) for token in tokenise(name)]) for name in proposed}
        companies = Linker(self._knowledge, self._topics, words).link(mentions, keys)
        for company in companies:
            if not (company.known and company.known.sectors):
                first = company.mentions[0]
                company.name_keys = self._descriptors.keys_in_name(words, first.start, first.name_end)
            for mention in company.mentions:
                mention.context = surroundings.around(mention)
                named.update(range(mention.start, mention.end))
        return _ranked(words, companies), [d for d in descriptors if d.keys and d.end - 1 not in named]

    def find_foreign(self, words: Words) -> list[NamedCompany]:
        """The companies in an article that is not in English."""
        mentions = foreign_mentions(self._knowledge, words)
        return _ranked(words, Linker(self._knowledge, {}, words).link(mentions))


def _ranked(words: Words, companies: list[NamedCompany]) -> list[NamedCompany]:
    top = 0.0
    weights: list[float] = []
    for company in companies:
        company.mentions.sort(key=start_of)
        weight = 0.0
        for mention in company.mentions:
            weight += prominence(mention.start, words) * (_CITED_WEIGHT if mention.context.cited else 1.0)
            if mention.context.descriptor:
                company.descriptors.append(mention.context.descriptor)
        weights.append(weight)
        top = max(top, weight)
    for company, weight in zip(companies, weights, strict=True):
        company.salience = (1 - math.exp(-weight / 2.5)) * math.pow(weight / top, 0.25)
    return sorted(companies, key=_most_salient_first)


def _most_salient_first(company: NamedCompany) -> float:
    return -company.salience

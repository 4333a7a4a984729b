"""Finding descriptors such as "Swedish carmaker" and "IT companies" (thesis section 3)."""

from typing import Final, final

from classifier.english.contexts import ACRONYM_DOMAINS, AND, MAKERS, OF, PLACE_OPENERS, plural
from classifier.english.cues import HEAD, MODIFIER, PLACE
from classifier.knowledge import Lexicon
from classifier.text.tokens import fold, spell, tokenise
from classifier.text.words import CAPITAL, PUNCTUATION, SENTENCE_END, STOP, Words

_LONGEST_PHRASE: Final = 5
_MOST_MODIFIERS: Final = 8


@final
class Descriptor:
    def __init__(self, start: int, end: int, keys: tuple[str, ...], single: bool) -> None:
        self.start, self.end = start, end
        #: Its agent phrase or domains; none for a bare type such as "company".
        self.keys = keys
        #: It speaks of one company, not of several or of an industry.
        self.single = single

    def text(self, words: Words) -> str:
        return spell(words.tokens[self.start : self.end])


def phrase_key(phrase: str) -> str:
    return " ".join(AND if token == "&" else fold(token) for token in tokenise(phrase) if token != "-")


@final
class _Phrases:
    """Phrases matched backwards from their last word, in the singular or the plural."""

    def __init__(self, phrases: tuple[str, ...]) -> None:
        self.singular = {plural(phrase): phrase for phrase in phrases}
        self.singular.update({phrase: phrase for phrase in phrases})
        self._endings = {form.split(" ", cut)[-1] for form in self.singular for cut in range(_LONGEST_PHRASE)}
        #: The endings that a longer phrase has.
        self._inner = {ending.partition(" ")[2] for ending in self._endings}

    def ending_at(self, folded: list[str], last: int) -> tuple[str | None, int]:
        """The longest phrase that ends with the token at `last`, and where it starts."""
        form = folded[last]
        best: str | None = None
        start = last + 1
        while form in self._endings:
            if form in self.singular:
                best, start = form, last
            if form not in self._inner:
                break
            last -= 2 if folded[last - 1] == "-" else 1
            form = f"{AND} {form}" if folded[last] == "&" else f"{folded[last]} {form}"
        return best, start


@final
class DescriptorFinder:
    def __init__(self, lexicon: Lexicon) -> None:
        self._agents = frozenset(lexicon.agents)
        self._types = frozenset(lexicon.types)
        self._heads = _Phrases(lexicon.agents + lexicon.types + lexicon.collectives + lexicon.decoys)
        self._decoys = frozenset(lexicon.decoys)
        self._domains = _Phrases(lexicon.domains)

    def head_words(self) -> set[str]:
        return {form.rpartition(" ")[2] for form in self._heads.singular}

    def find(self, words: Words) -> list[Descriptor]:
        found: list[Descriptor] = []
        for last in words.where(HEAD):
            if descriptor := self.ending_at(words, last):
                # "Supermarket chain" replaces "supermarket".
                while found and found[-1].end > descriptor.start:
                    found.pop()
                found.append(descriptor)
        return found

    def ending_at(self, words: Words, last: int) -> Descriptor | None:
        tokens = words.tokens
        form, start = self._heads.ending_at(words.folded, last)
        if form is None:
            return None
        head = self._heads.singular[form]
        if head in self._decoys:
            return None
        keys: tuple[str, ...] = (head,) if head in self._agents else ()
        domain, before = self._domain_before(words, start)
        if domain:
            start = before
            if not keys:
                keys = (domain,)
                if tokens[start - 1] in (AND, "&"):
                    other, before = self._domain_before(words, start - 1)
                    keys, start = ((other, domain), before) if other else (keys, start)
        if not keys and head not in self._types:
            return None
        end = last + 1
        if not keys and head in MAKERS and tokens[end] == OF:
            keys, end = self._goods_after(words, end)
        single = form == head and (head in self._agents or head in self._types)
        return Descriptor(_with_modifiers(words, start), end, keys, single)

    def keys_in_name(self, words: Words, start: int, end: int) -> tuple[str, ...]:
        """What a name says of its own business, as "Airlines" does."""
        for last in range(end - 1, start, -1):
            for phrases in (self._heads, self._domains):
                form, _ = phrases.ending_at(words.folded, last)
                if form and (phrases is self._domains or phrases.singular[form] in self._agents):
                    return (phrases.singular[form],)
        return ()

    def _goods_after(self, words: Words, of: int) -> tuple[tuple[str, ...], int]:
        """As in "maker of industrial robots": the domain, and where the descriptor then ends."""
        found: tuple[tuple[str, ...], int] = (), of
        for last in range(of + 1, of + _LONGEST_PHRASE):
            if words.classes[last] & (STOP | PUNCTUATION | CAPITAL) and words.tokens[last] != "-":
                break
            if form := self._domains.ending_at(words.folded, last)[0]:
                found = (self._domains.singular[form],), last + 1
        return found

    def _domain_before(self, words: Words, start: int) -> tuple[str | None, int]:
        last = start - (2 if words.tokens[start - 1] == "-" else 1)
        form, first = self._domains.ending_at(words.folded, last)
        if form:
            domain = self._domains.singular[form]
            return (
                (None, start)
                if domain in ACRONYM_DOMAINS and words.tokens[last] != domain.upper()
                else (domain, first)
            )
        form, first = self._heads.ending_at(words.folded, last)
        agent = self._heads.singular.get(form or "")
        return (agent, first) if agent in self._agents else (None, start)


def _with_modifiers(words: Words, start: int) -> int:
    """Take in the adjectives of size and place that stand before `start`."""
    tokens, classes = words.tokens, words.classes
    for _ in range(_MOST_MODIFIERS):
        before = classes[start - 1]
        is_place = before & PLACE or (classes[start] & PLACE and tokens[start - 1] in PLACE_OPENERS)
        if tokens[start - 1] == "-" and not classes[start - 2] & PUNCTUATION:
            start -= 2
        elif before & MODIFIER or (is_place and before & CAPITAL):
            start -= 1
        else:
            break
    return start


def is_proper(words: Words, descriptor: Descriptor) -> bool:
    """Whether the head's capital letter makes it part of a name: the West Bank, Bank of England."""
    last = descriptor.end - 1
    return bool(
        words.classes[last] & CAPITAL
        and (not words.classes[last - 1] & SENTENCE_END or words.tokens[last + 1] == OF)
    )

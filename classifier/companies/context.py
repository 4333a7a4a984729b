"""What the words around a name say: which kind of company it is, and whether it is merely cited."""

from typing import Final, final

from classifier.companies.descriptors import Descriptor
from classifier.companies.mentions import NO_CONTEXT, Context, Mention
from classifier.english import contexts, cues
from classifier.english.words import POSSESSIVES
from classifier.text.words import PUNCTUATION, SENTENCE_END, STOP, Words

_LONGEST_GAP: Final = 6
_LONGEST_BRACKET: Final = 16
_NO_NOUN: Final = STOP | PUNCTUATION
_SOURCE: Final = cues.COMMENTATOR | cues.REPORT


@final
class Surroundings:
    """The cues around any mention of one article."""

    def __init__(self, words: Words, descriptors: list[Descriptor]) -> None:
        self._tokens, self._folded, self._classes = words.tokens, words.folded, words.classes
        self._ending = {d.end: d for d in descriptors if d.single}
        self._starting = {d.start: d for d in descriptors}

    def around(self, mention: Mention) -> Context:
        descriptor, cited = self.descriptor_of(mention), self._is_cited(mention.start, mention.end)
        return Context(descriptor, cited) if descriptor or cited else NO_CONTEXT

    def descriptor_of(self, mention: Mention) -> Descriptor | None:
        if not self._starting:
            return None
        tokens, end = self._tokens, mention.end
        end += end > mention.name_end and tokens[end] == "." and tokens[end + 1] in ",("
        if tokens[end] == "(" and ")" in tokens[end : end + _LONGEST_BRACKET]:
            end = tokens.index(")", end) + 1
        return self._before(mention.start, end) or self._after(end)

    def _before(self, start: int, end: int) -> Descriptor | None:
        """As in "the carmaker Volvo" and "the carmaker, Volvo, said"."""
        if self._tokens[start - 1] == "," == self._tokens[end]:
            descriptor = self._ending.get(start - 1)
            # "…, chief executive of the carmaker, John Doe, …" names a person.
            is_own = descriptor and contexts.OF not in self._tokens[descriptor.start - 2 : start]
            return descriptor if is_own else None
        return self._ending.get(start)

    def _after(self, end: int) -> Descriptor | None:
        """As in "Volvo, the Swedish carmaker," and "Volvo, one of Sweden's largest carmakers"."""
        tokens, classes = self._tokens, self._classes
        if tokens[end] not in contexts.APPOSITION_MARKS:
            return None
        among = tokens[end + 1 : end + 3] == contexts.ONE_OF
        end += 2 * among
        if tokens[end + 1] not in contexts.ARTICLES and tokens[end + 2] not in POSSESSIVES:
            return None
        for position in range(end + 2, end + 2 + _LONGEST_GAP):
            if (descriptor := self._starting.get(position)) and descriptor.single != among:
                # Followed by a noun, it describes someone else: "John Doe, a bank clerk".
                last = descriptor.end
                ends = classes[last] & _NO_NOUN or tokens[last].endswith(contexts.PARTICIPLE_ENDINGS)
                return descriptor if ends and tokens[last] not in POSSESSIVES else None
            if classes[position] & _NO_NOUN and self._folded[position] not in ("-", "'s"):
                break
        return None

    def _is_cited(self, start: int, end: int) -> bool:
        tokens, classes = self._tokens, self._classes
        before = tokens[start - 1]
        if classes[end + 1 if tokens[end] in POSSESSIVES else end] & _SOURCE:
            return not classes[end] & cues.ACTION
        if before in contexts.TOLD or self._folded[start - 2] in contexts.TOLD:
            return True
        if before == "(" and tokens[end] == ")":
            return True
        if tokens[start] in contexts.PLATFORMS and self._is_posted_on(start, end):
            return True
        if before == contexts.ON:
            return tokens[start - 2] in contexts.POSTING
        for position in range(start - 1, start - 7, -1):
            if classes[position] & SENTENCE_END:
                break
            if tokens[position] in contexts.CITING and classes[position - 1] & _SOURCE:
                return True
        return False

    def _is_posted_on(self, start: int, end: int) -> bool:
        folded = self._folded
        if folded[start - 1] == contexts.ON or folded[end] in contexts.POSTS:
            return True
        places = range(max(start - _LONGEST_GAP - 1, 0), start - 1)
        return any(folded[n] == contexts.ON and folded[n + 1] in contexts.PERSONAL for n in places)

"""Walking an article's capitalised words for spans that may name a company."""

import re
from functools import reduce
from operator import or_

from msgspec import Struct

from classifier.companies.context import CONVINCING, Context, Surroundings
from classifier.companies.descriptors import Descriptor, is_proper
from classifier.english import cues
from classifier.text.names import NameIndex, Spelling
from classifier.text.tokens import spell
from classifier.text.words import CAPITAL, NUMBER, PUNCTUATION, SENTENCE_END, STOP, Words

_LONGEST_RUN = 7
_LONGEST_BARE_NAME = 5
_ENDS_RUN = STOP | cues.ROLE | cues.PERSON_TITLE | cues.CREDIT
_OPENS_RUN = CAPITAL | _ENDS_RUN
_WITHIN_RUN = _OPENS_RUN | cues.LEGAL
_NO_WORD = STOP | PUNCTUATION | NUMBER
_BEFORE_SURNAME = cues.GIVEN_NAME | cues.PERSON_TITLE
_LINE_OF_BUSINESS = cues.ENDING | cues.TRADE
_GENERIC = (
    cues.VAGUE
    | cues.PLACE
    | cues.ENDING
    | cues.LEGAL
    | cues.HEAD
    | cues.MODIFIER
    | cues.JOINER
    | cues.TRADE
    | STOP
)
_VERBS = frozenset(
    {"will", "has", "had", "is", "was", "would", "could", "to", "said", "says", "names", "cuts", "'s"}
)
_NO_CONTEXT = Context()
_BRANDED = re.compile(r"(?<!^M)(?<!^Ma)(?<!^D)(?<!^L)[a-z][A-Z][a-z]|\.(?:com|ai|io)$")


class Mention(Struct, gc=False):
    start: int
    #: Where the name ends, and where its legal form does.
    name_end: int
    end: int
    spelling: Spelling | None
    context: Context
    #: The spelling or its legal form leaves no doubt.
    sure: bool = False
    #: Its capital letter means something: it is in mid-sentence or a subject, and no part of a longer name.
    free: bool = False
    #: It reads as a person or a place here.
    misfit: bool = False


def has_title_case(words: Words) -> bool:
    content = [n for n in range(words.body) if not words.classes[n] & _NO_WORD]
    small = (n for n in content if not words.classes[n] & CAPITAL and words.tokens[n - 1] != "-")
    return len(content) > 2 and not any(len(words.tokens[n]) > 2 for n in small)


class MentionScanner:
    def __init__(
        self, names: NameIndex, words: Words, descriptors: list[Descriptor], headline_end: int
    ) -> None:
        """Before `headline_end`, capital letters do not mark names."""
        self._names, self._words = names, words
        self._tokens, self._classes = words.tokens, words.classes
        self._surroundings = Surroundings(words, descriptors)
        self._headline_end = headline_end
        self._described = {d.end - 1 for d in descriptors if not is_proper(words, d)}

    def scan(self) -> list[Mention]:
        classes, array = self._classes, self._words.class_array
        candidates = (array & _OPENS_RUN == CAPITAL) | (array & cues.SMALL_NAME_START != 0)
        candidates |= array & (CAPITAL | cues.NAME_START) == CAPITAL | cues.NAME_START
        mentions = []
        position = inside = 0
        for start in candidates.nonzero()[0].tolist():
            if start < position:
                continue
            if classes[start] & cues.NAME_START and (mention := self._known(start, start < inside)):
                mentions.append(mention)
                position = mention.end
                inside = max(inside, self._run_end(position)) if start >= self._headline_end else 0
            elif start < inside or classes[start] & _OPENS_RUN != CAPITAL:
                continue
            elif start not in self._described and (mention := self._unknown(start)):
                mentions.append(mention)
                inside = mention.end
                position = inside if mention.sure else start
        return mentions

    def _run_end(self, end: int) -> int:
        """Where the capitalised words that follow `end` stop."""
        tokens, classes = self._tokens, self._classes
        words_left = _LONGEST_RUN
        while words_left:
            if classes[end] & _WITHIN_RUN == CAPITAL:
                end += 1
            elif classes[end + 1] & _OPENS_RUN == CAPITAL and (
                classes[end] & cues.JOINER or (tokens[end] == "of" and tokens[end - 1] == "Bank")
            ):
                end += 2
            else:
                break
            words_left -= 1
        return end

    def _legal_end(self, end: int) -> int:
        """Where legal forms such as ", Inc." and "& Co Ltd" stop."""
        tokens, classes = self._tokens, self._classes
        if not (classes[end] | classes[end + 1]) & cues.LEGAL:
            return end
        for _ in range(3):
            form = end + (
                tokens[end] in (",", "&") or (tokens[end] == "." and classes[end - 1] & cues.LEGAL > 0)
            )
            token = tokens[form]
            if not classes[form] & cues.LEGAL or tokens[form + 1] == "-" or token in ("Spa", "Oy", "Se"):
                break
            if not (classes[form] & CAPITAL or token in ("plc", "inc", "ltd")):
                break
            if tokens[end] == "," and token in ("CO", "SA", "AB", "NV", "SE", "Limited"):
                break
            end = form + 1
        return end

    def _known(self, start: int, inside_run: bool) -> Mention | None:
        tokens, classes = self._tokens, self._classes
        spelling, name_end = self._names.longest(self._words.folded, start)
        if spelling is None:
            return None
        written = spell(tokens[start:name_end])
        doubtful = spelling.ambiguous
        if written != spelling.text:
            if written == written.lower() or (
                not classes[name_end - 1] & (CAPITAL | STOP | NUMBER) and spelling.text.istitle()
            ):
                return None
            doubtful = doubtful or (
                len(written) <= 4 and name_end == start + 1 and self._words.folded[start] == written.lower()
            )
        headline = start < self._headline_end
        run_end = name_end if headline else self._run_end(name_end)
        if headline and classes[name_end] & cues.ENDING and self._legal_end(name_end + 1) > name_end + 1:
            run_end += 1
        end = self._legal_end(run_end)
        legal = end > run_end
        if run_end > name_end:
            rest = classes[name_end:run_end]
            if rest[-1] & cues.PUBLIC and not legal:
                return None
            descriptive = all(bits & _LINE_OF_BUSINESS for bits in rest)
            if descriptive and (not doubtful or self._is_optional(name_end, run_end)):
                name_end, legal = run_end, True
            elif legal or (doubtful and self._names_another(start, run_end)):
                return None
            else:
                end = name_end
        previous = classes[start - 1]
        if previous & _BEFORE_SURNAME and previous & CAPITAL and not legal:
            return Mention(start, name_end, end, spelling, _NO_CONTEXT, misfit=True)
        context = self._surroundings.around(start, end)
        follows = inside_run and not previous & (cues.PLACE | cues.HEAD)
        embedded = run_end > end or follows
        if doubtful and embedded and not legal and not context.ticker:
            context.points = 0
        misfit = doubtful and not context.points and tokens[start - 1] in ("in", "the", "near")
        opens = headline or previous & SENTENCE_END
        acts = self._words.folded[end] in _VERBS or classes[end] & cues.ACTION
        if doubtful and opens and classes[end] & (cues.POSSESSION | cues.STAKE) == cues.POSSESSION:
            context.points /= 4  # "Total revenue rose"
        free = not (embedded or misfit or (opens and not acts) or written.islower())
        return Mention(start, name_end, end, spelling, context, legal or not doubtful, free, misfit)

    def _names_another(self, start: int, end: int) -> bool:
        """Whether a longer run is a company of its own, as "Atlas Iron" is beside a known "Atlas"."""
        if self._classes[end - 1] & _LINE_OF_BUSINESS:
            return True
        return self._surroundings.around(start, end).points >= CONVINCING

    def _is_optional(self, start: int, end: int) -> bool:
        return cues.OPTIONAL_ENDINGS.issuperset(self._words.folded[start:end])

    def _unknown(self, start: int) -> Mention | None:
        tokens, classes = self._tokens, self._classes
        if start < self._headline_end:
            return Mention(start, start + 1, start + 1, None, _NO_CONTEXT)
        name_end = self._run_end(start + 1)
        end = self._legal_end(name_end)
        legal = end > name_end
        run = classes[start:name_end]
        if not legal and _is_no_name(tokens[start], run):
            return None
        shape = _shape_points(tokens[start], run)
        if not legal:
            if run[0] & _GENERIC and all(map(_GENERIC.__and__, run)):
                if not shape:
                    return None
                # "Capital Economics" needs its context; "Wealth Management" has none.
                shape = 0.5 if len(run) == 2 else 1.25
            if shape < CONVINCING and (self._is_person(start) or run[-1] & cues.PLACE):
                return Mention(start, end, end, None, _NO_CONTEXT, misfit=True)
        free = not classes[start - 1] & SENTENCE_END
        if not (legal or shape or self._surroundings.has_cue(start, end)):
            return Mention(start, end, end, None, _NO_CONTEXT, free=free)
        if not free and len(run) > 1 and run[1] & cues.NAME_START:
            # The first word may be capitalised only because it opens the sentence.
            spelling, known_end = self._names.longest(self._words.folded, start + 1)
            if spelling and not spelling.ambiguous and known_end >= name_end - 1:
                return None
        context = self._surroundings.around(start, end)
        context.points += shape
        if context.initials and not _abbreviates(context.initials, tokens[start:end]):
            context.points += 1.25
        if len(run) == 1 and tokens[start].isupper() and not (context.descriptor or context.ticker):
            # Initials with a chief and staff are more often a public body.
            context.points /= 2
        return Mention(start, name_end, end, None, context, legal or context.points >= CONVINCING, free)

    def _is_person(self, start: int) -> bool:
        classes = self._classes
        before = start - 2 if self._tokens[start - 1] == "." else start - 1
        return bool(classes[start] & cues.GIVEN_NAME or classes[before] & cues.PERSON_TITLE)


def _is_no_name(first: str, run: list[int]) -> bool:
    """A public body, a long heading, or one word that is general, a letter or a figure."""
    if len(run) > 1:
        return len(run) > _LONGEST_BARE_NAME or reduce(or_, run) & cues.PUBLIC != 0
    return run[0] & (cues.PUBLIC | _GENERIC) != 0 or len(first) == 1 or first[0].isdigit()


def _shape_points(first: str, run: list[int]) -> float:
    """How much the name itself looks like a company's: "Nordavia Airlines", "Atlas Iron", "ZipCo"."""
    if len(run) > 1 and run[-1] & _LINE_OF_BUSINESS:
        return CONVINCING if run[-1] & cues.ENDING else 1.5
    return 1.25 if not first.istitle() and _BRANDED.search(first) else 0.0


def _abbreviates(initials: str, name: list[str]) -> bool:
    """Capitals in brackets that are not the name's initials are more likely its ticker."""
    return len(name) == 1 or sum(word[0] in initials for word in name) >= max(2, len(name) - 1)

"""What spaCy's recogniser and tagger add to an article's sightings: names, aliases and descriptors."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from classifier.companies.descriptors import phrase_key
from classifier.companies.spacy_pipeline import load_pipeline
from classifier.english import cues
from classifier.english.contexts import ARTICLES, THE
from classifier.knowledge import Knowledge
from classifier.learning.observation import AGENT, DOMAIN, Sighting
from classifier.learning.observing.non_companies import describes_a_company
from classifier.learning.observing.passages import open_passages
from classifier.reading import Reading
from classifier.text.names import bare_key, name_key
from classifier.text.words import class_bits

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_UNUSED_COMPONENTS = ("parser", "lemmatizer", "attribute_ruler", "senter")
#: Of an article's passages. spaCy's time grows with the text.
_MOST_CHARACTERS = 1_200
_OTHER_NAMES = frozenset({"PERSON", "GPE", "LOC", "NORP"})
_LONGEST_APPOSITION = 7
_IN_NOUN_PHRASE = ("NN", "JJ", "VBN", "HYPH", "POS")
_NOT_A_TRADE = (
    cues.ROLE | cues.PUBLIC | cues.COMMENTATOR | cues.DEALING | cues.STAKE | cues.MODIFIER | cues.POSSESSION
)


class SpacyReader:
    def __init__(self, pipeline: str, knowledge: Knowledge) -> None:
        self._pipeline, self._names = load_pipeline(pipeline, _UNUSED_COMPONENTS), knowledge.names
        self._knowledge, self._cues = knowledge, class_bits(cues.WORDS.items())
        lexicon = knowledge.lexicon
        self._types = frozenset(lexicon.types)
        self._listed = frozenset((*lexicon.domains, *lexicon.agents))
        self._ignored = frozenset((*lexicon.decoys, *lexicon.collectives))

    def revise(
        self, readings: Sequence[Reading], sightings: Sequence[list[Sighting]]
    ) -> list[list[Sighting]]:
        """Each article's sightings, with what spaCy adds to them."""
        passages = [text[:_MOST_CHARACTERS] for text in map(open_passages, readings, sightings)]
        # Outside a memory zone spaCy keeps every string that it has seen.
        with self._pipeline.memory_zone():
            documents = self._pipeline.pipe(filter(None, passages), batch_size=32)
            return [
                self._merge(next(documents), found) if text else found
                for text, found in zip(passages, sightings, strict=True)
            ]

    def _merge(self, document: "Doc", found: list[Sighting]) -> list[Sighting]:
        merged = {sighting.company: sighting for sighting in found}
        kinds: dict[str, set[str]] = {}
        for span in document.ents:
            span = span[1:] if span[0].lower_ == THE else span
            span = span[:-1] if len(span) and span[-1].tag_ == "POS" else span
            if not len(span) or not (key := bare_key(span.text)):
                continue
            spelling = self._names.spellings.get(name_key(span.text)) or self._names.spellings.get(key)
            number = spelling.company if spelling else None
            key = key if number is None or key in merged else self._knowledge.companies[number].id
            kinds.setdefault(key, set()).add(span.label_)
            if key not in merged:
                if span.label_ != "ORG" or number is not None or not self._may_be_company(span):
                    continue
                merged[key] = Sighting(key, False, span.text, subject=False)
            own = merged[key]
            merged[key] = replace(
                own,
                recognised=own.recognised or span.label_ == "ORG",
                descriptors=own.descriptors or tuple(self._descriptors(span))[:1],
                aliases=tuple(sorted({*own.aliases, *_initials(span)})),
            )
        # spaCy takes many new one-word firms for people, so it overrules no descriptor and no label.
        return [
            replace(s, doubted=True)
            if s.cued and not s.descriptors and key in kinds and kinds[key] <= _OTHER_NAMES and " " in key
            else s
            for key, s in merged.items()
        ]

    def _may_be_company(self, span: "Span") -> bool:
        return (
            span.text != span.text.lower()
            and "\n" not in span.text
            and not any(self._cues.get(token.lower_, 0) & cues.PUBLIC for token in span)
        )

    def _descriptors(self, span: "Span") -> Iterator[str]:
        """From "the kombucha maker Remedy" and "Remedy, an Australian kombucha maker, …"."""
        document = span.doc
        heads = [span.start - 1] if span.start else []
        if [token.lower_ for token in document[span.end : span.end + 2]] in ([",", a] for a in ARTICLES):
            last = span.end + 1
            for token in document[last + 1 : last + 1 + _LONGEST_APPOSITION]:
                if not token.tag_.startswith(_IN_NOUN_PHRASE):
                    break
                last = token.i if token.tag_ == "NN" else last
            heads.append(last)
        for head in (document[i] for i in heads):
            if head.tag_ != "NN" or not self._is_trade_word(head.text):
                continue
            before = document[head.i - 1] if head.i else None
            noun = before.text if before is not None and before.tag_.startswith("NN") else ""
            if phrase_key(f"{noun} {head.text}") in self._ignored or head.lower_ in self._ignored:
                continue
            if head.lower_ not in self._types:
                yield self._key(head.text, AGENT)
            elif self._is_trade_word(noun) and noun not in self._types:
                yield self._key(noun, DOMAIN)

    def _is_trade_word(self, word: str) -> bool:
        plain = word.isalpha() and word[0].islower() and describes_a_company(word)
        return plain and not self._cues.get(word, 0) & _NOT_A_TRADE

    def _key(self, word: str, part: str) -> str:
        key = phrase_key(word)
        return next((k for k in (key, key.removesuffix("s")) if k in self._listed), part + key)


def _initials(span: "Span") -> list[str]:
    """From "Jaguar Land Rover (JLR)"."""
    after = [token.text for token in span.doc[span.end : span.end + 3]]
    letters = "".join(token.text[0] for token in span if token.text[0].isupper())
    return [letters] if len(letters) > 1 and after == ["(", letters, ")"] else []

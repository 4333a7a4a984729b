"""spaCy's lemmas under the thesis's part-of-speech filter (section 6.1). Far slower than the stems."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from classifier.companies.spacy_pipeline import MOST_CHARACTERS, load_pipeline
from classifier.english import cues

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

#: Stands between sentences, so that no bigram spans two.
GAP = ""
_COMMON_VERBS = frozenset({"be", "do", "have", "say"})


def lemmatise(texts: Iterable[str], pipeline: str) -> Iterator[list[str]]:
    for document in _pipeline(pipeline).pipe((text[:MOST_CHARACTERS] for text in texts), batch_size=64):
        yield kept_lemmas(document)


def kept_lemmas(document: "Doc") -> list[str]:
    """Nouns, adjectives and verbs, and those proper nouns that commonly end a company's name."""
    lemmas = []
    for token in document:
        lemma = token.lemma_.lower()
        if token.text in (".", "?", "!") or "\n" in token.text:
            lemmas.append(GAP)
        elif token.pos_ == "PROPN" and token.lower_ in _endings():
            lemmas.append(_singular(token.lower_) if token.tag_ == "NNPS" else token.lower_)
        elif token.pos_ in ("NOUN", "ADJ", "VERB") and token.is_alpha and lemma not in _COMMON_VERBS:
            lemmas.append(lemma)
    return lemmas


def _singular(ending: str) -> str:
    """spaCy leaves proper nouns as they are written."""
    return ending[:-3] + "y" if ending.endswith("ies") else ending.removesuffix("s")


@cache
def _endings() -> frozenset[str]:
    return cues.WORDS[cues.ENDING]


@cache
def _pipeline(name: str) -> "Language":
    return load_pipeline(name, exclude=("parser", "ner"))

"""The language of a text, judged so that doubt never makes English foreign."""

import re
from collections import Counter
from collections.abc import Sequence

from turbohtml.detect import detect_language as match_trigrams

from classifier.english.telltales import FREQUENT, HEADLINE_WORDS, ONLY_ENGLISH
from classifier.text.foreign_words import PARTICLES, SPELLINGS, WORDS

SAMPLE = 1500
QUICK_SAMPLE = 400
MIN_CONFIDENCE = 0.9
MIN_ENGLISH_WORDS = 4
MIN_LATIN_WORDS = 15
MAX_FIGURES = 0.2
MIN_OTHER_LETTERS = 8
MIN_VOTES = 0.6
VOTES_A_WORD = 0.04

_WORD = re.compile(r"[^\W\d_]+(?:['’.-][^\W\d_]+)*")
_ANY_SPELLING = re.compile("|".join(pattern.pattern for pattern in SPELLINGS.values()))
_ENGLISH = ONLY_ENGLISH | HEADLINE_WORDS
_FIGURE = re.compile(r"\d[\d.,]*")
_LATIN = re.compile(r"[a-zA-ZÀ-ɏḀ-ỿ]")
_OTHER_LETTER = re.compile(r"[^\W\d_a-zA-Zª-ɏḀ-ỿ]")
_TWO_LETTERS = dict(
    re.findall(
        r"(\w+):(\w+)",
        """
        afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de
        ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it
        jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne
        nld:nl nob:no ori:or pan:pa pes:fa pol:pl por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es
        srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu
        """,
    )
)


def detect_language(text: str) -> str | None:
    """An ISO 639-1 code, or None when the text is too short or too mixed to tell."""
    opening = text[:QUICK_SAMPLE].split()
    if len(opening) > 40 and _share(opening, ONLY_ENGLISH) >= 0.05 and _share(opening, FREQUENT) >= 0.18:
        return "en"
    # The middle, since a page may open with a notice or a quotation in another language.
    start = max(0, (len(text) - SAMPLE) // 2)
    sample = text[start : start + SAMPLE]
    others = 0 if sample.isascii() else len(_OTHER_LETTER.findall(sample))
    if others >= MIN_OTHER_LETTERS and others > len(_LATIN.findall(sample)):
        match = match_trigrams(_LATIN.sub("", sample))
        return _TWO_LETTERS.get(match.language or "")
    # Capitalised words are mostly names, which say nothing about the language around them.
    words = [word for word in sample.split() if word.islower()]
    if words and _share(words, ONLY_ENGLISH) >= 0.05 and _share(words, FREQUENT) >= 0.1:
        is_sure = _share(words, ONLY_ENGLISH) >= 0.1 and _share(words, FREQUENT) >= 0.2
        return (
            "en" if len(words) >= MIN_ENGLISH_WORDS and (is_sure or _match(words) in ("en", None)) else None
        )
    # A headline or a table of results has too few real words for trigrams.
    is_prose = len(set(words)) >= MIN_LATIN_WORDS and len(_FIGURE.findall(sample)) < MAX_FIGURES * len(words)
    is_foreign_prose = is_prose and _share(words, _ENGLISH) < 0.1
    return (_match(words) if is_foreign_prose else None) or _by_telltales(sample)


def main_language(texts: Sequence[str]) -> str | None:
    """The language of most of a corpus."""
    # Ten at a time, since a headline or a summary alone may be too short to tell.
    sample = [text[:500] for text in texts[:: 1 + len(texts) // 500]]
    found = Counter(detect_language(" ".join(sample[n : n + 10])) for n in range(0, len(sample), 10))
    return next((language for language, _ in found.most_common() if language), None)


def _share(words: list[str], known: frozenset[str]) -> float:
    return sum(map(known.__contains__, words)) / len(words)


def _match(words: list[str]) -> str | None:
    match = match_trigrams(" ".join(words))
    return _TWO_LETTERS.get(match.language or "") if match.confidence >= MIN_CONFIDENCE else None


def _by_telltales(text: str) -> str | None:
    """The foreign language with most words of its own, if they outweigh the English ones."""
    words = _WORD.findall(text)
    votes: dict[str, float] = {}
    english = 0
    for at, word in enumerate(words):
        lower = word.lower()
        english += lower in _ENGLISH
        in_name = not word.islower() or (
            0 < at < len(words) - 1 and words[at - 1][0].isupper() and words[at + 1][0].isupper()
        )
        if languages := WORDS.get(lower):
            # "Los Angeles", "El Niño" and "UN" are English enough.
            weight = 1.0 if len(lower) > (2 if word.islower() else 3) else 0.4 if in_name else 0.7
        elif languages := PARTICLES.get(lower if at == 0 else word):
            weight = 0.3 if in_name else 0.5
        elif word[1:].islower() and _ANY_SPELLING.search(lower):
            languages = [language for language, pattern in SPELLINGS.items() if pattern.search(lower)]
            weight = 1.0 if word.islower() else 0.4
        else:
            continue
        for language in languages:
            votes[language] = votes.get(language, 0) + weight
    best = max(votes, key=votes.__getitem__, default="")
    return best if best and votes[best] >= MIN_VOTES + english + len(words) * VOTES_A_WORD else None

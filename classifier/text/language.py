"""The language of a text, judged so that doubt never makes English foreign."""

import re
from collections import Counter
from collections.abc import Sequence

from turbohtml.detect import detect_language as match_trigrams

SAMPLE = 1500
QUICK_SAMPLE = 400
MIN_CONFIDENCE = 0.9
MIN_ENGLISH_WORDS = 4
MIN_LATIN_WORDS = 15
MAX_FIGURES = 0.2
MIN_OTHER_LETTERS = 12

# Frequent in English, and rare in other languages: so not "in", "to", "a", "is", "for" or "was".
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """
        the and with that from has have its said says this which were would been their they after than about
        into are it not but who new more
        """,
    )
)
_ANY_ENGLISH = _ENGLISH | {"of", "to", "in", "for", "on", "is", "was", "as", "at", "by", "will", "an", "a"}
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
    if len(opening) > 40 and _share(opening, _ENGLISH) >= 0.05 and _share(opening, _ANY_ENGLISH) >= 0.18:
        return "en"
    # The middle, since a page may open with a notice or a quotation in another language.
    start = max(0, (len(text) - SAMPLE) // 2)
    sample = text[start : start + SAMPLE]
    others = len(_OTHER_LETTER.findall(sample))
    if others >= MIN_OTHER_LETTERS and others > len(_LATIN.findall(sample)):
        return _match(_LATIN.sub("", sample))
    # Capitalised words are mostly names, which say nothing about the language around them.
    words = [word for word in sample.split() if word.islower()]
    if len(words) < MIN_ENGLISH_WORDS:
        return None
    language = _match(" ".join(words))
    if language == "en" or (_share(words, _ENGLISH) >= 0.05 and _share(words, _ANY_ENGLISH) >= 0.1):
        return "en" if language in ("en", None) else None
    # A headline or a table of results has too few real words to be called foreign.
    figures = len(_FIGURE.findall(sample))
    return language if len(set(words)) >= MIN_LATIN_WORDS and figures < MAX_FIGURES * len(words) else None


def main_language(texts: Sequence[str]) -> str | None:
    """The language of most of a corpus."""
    # Ten at a time, since a headline or a summary alone may be too short to tell.
    sample = [text[:500] for text in texts[:: 1 + len(texts) // 500]]
    found = Counter(detect_language(" ".join(sample[n : n + 10])) for n in range(0, len(sample), 10))
    return next((language for language, _ in found.most_common() if language), None)


def _share(words: list[str], known: frozenset[str]) -> float:
    return sum(map(known.__contains__, words)) / len(words)


def _match(text: str) -> str | None:
    match = match_trigrams(text)
    return _TWO_LETTERS.get(match.language or "") if match.confidence >= MIN_CONFIDENCE else None

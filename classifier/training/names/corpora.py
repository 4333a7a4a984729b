"""Openly licensed text that the recogniser is fitted on. The model card names each source."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classifier.english.cues import ENDING, LEGAL, PUBLIC, WORDS
from classifier.formats.bundled import items, rows
from classifier.knowledge import Knowledge
from classifier.places import place_words
from classifier.training.names.marked_text import Marked, Piece

if TYPE_CHECKING:
    from spacy.language import Language

#: Where an entity starts and ends, and whether it is a company.
Entity = tuple[int, int, bool | None]
_COMPANY_TYPES = {"Company": True, "corporation": True, "ORG": None, "BusinessUnit": None, "product": None}
_BETWEEN_COMPANIES = {"acquired_by", "subsidiary_of", "merged_with", "competitor_of"}
_CAPITALISED = re.compile(r"[A-Z][\w&.]*(?: (?:& )?[A-Z][\w&.]*)*")
_FIRM_ENDINGS = (
    WORDS[ENDING] | WORDS[LEGAL] | {"broking", "finance", "research", "amc", "mf", "fund", "wealth"}
)


def records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        listed = map(json.loads, lines)
        # A few do not say where an entity stands.
        return [record for record in listed if all("start" in e for e in record.get("entities", ()))]


class Corpora:
    def __init__(self, folder: Path, knowledge: Knowledge) -> None:
        self._folder, self._names = folder, knowledge.names
        lists = {row["kind"]: set(items(row["words"])) for row in rows("names/not-companies.tsv")}
        self._none, self._unsure, self._places = lists["none"], lists["unsure"], place_words()

    def untyped(self, name: str) -> Iterator[Marked]:
        """Their entities are mostly companies, but also indices, commodities and public bodies."""
        listed = records(self._folder / f"{name}.jsonl.gz")
        small = Counter(word for record in listed for word in (record["title"] + record["text"]).split())
        for record in listed:
            text = record["title"] or record["text"]
            entities = [(e["start"], e["end"], self._judge(e["text"], small)) for e in record["entities"]]
            # A quoted broker is often left unmarked.
            entities += [
                (*run.span(), None)
                for run in _CAPITALISED.finditer(text)
                if run[0].split()[-1].lower().rstrip(".") in _FIRM_ENDINGS | self._unsure
                or (
                    text[: run.start()].endswith((": ", ", "))
                    and run.end() == len(text)
                    and self._is_known(run[0])
                )
            ]
            pieces = _pieces(text, entities)
            yield Marked(pieces, [], True) if record["title"] else Marked([], pieces, True)

    def typed(self, name: str) -> Iterator[Marked]:
        for record in records(self._folder / f"{name}.jsonl.gz"):
            if record.get("source") != "sec-filings":  # Loan agreements, where a Lender is a person.
                entities = [
                    (e["start"], e["end"], self._of_type(e["type"], e["text"])) for e in record["entities"]
                ]
                yield Marked([], _pieces(record["text"], entities), True)

    def related(self, name: str) -> Iterator[Marked]:
        """Only the two ends of one relation are marked."""
        for record in records(self._folder / f"{name}.jsonl.gz"):
            if record["labels"][0] in _BETWEEN_COMPANIES:
                entities: list[Entity] = [(e["start"], e["end"], True) for e in record["entities"]]
                yield Marked([], _pieces(record["text"], entities, rest=None))

    def taught(
        self, teacher: "Language", articles: Iterable[tuple[str, str]], found: dict[str, set[str]]
    ) -> Iterator[Marked]:
        """General news, labelled by a slower recogniser. It mostly shows what is not a company.

        The names of each type that `found` has a set for are added to it.
        """
        for docs in (list(teacher.pipe(article)) for article in articles):
            for entity in (entity for doc in docs for entity in doc.ents):
                found.get(entity.label_, set()).add(entity.text)
            heading, body = (
                _pieces(
                    doc.text, [(e.start_char, e.end_char, self._of_type(e.label_, e.text)) for e in doc.ents]
                )
                for doc in docs
            )
            yield Marked(heading, body, True)

    def _of_type(self, type: str, text: str) -> bool | None:
        if type == "ORG" and WORDS[PUBLIC].intersection(text.lower().split()):
            return False
        if type == "ORG" and text.lower().rstrip(" .").rpartition(" ")[2] in WORDS[LEGAL]:
            return True
        return _COMPANY_TYPES.get(type, False) if text != text.lower() else False

    def _is_known(self, text: str) -> bool:
        return bool(self._names.like(text))

    def _judge(self, text: str, small: Counter[str]) -> bool | None:
        words = text.lower().split()
        if not words or words[-1] in self._unsure:
            return None
        if words[-1] in self._none or not text.split()[-1][0].isupper() or text in ("India Inc", "S&P 500"):
            return None if self._is_known(text) and len(words) > 1 else False
        if len(words) == 1 and (words[0] in self._places or (small[words[0]] > 1 and not text.isupper())):
            return None if self._is_known(text) else False
        if self._is_known(text):
            return True
        unsure = words[0] in self._none or WORDS[PUBLIC].intersection(words) or self._places >= {*words}
        return None if unsure or words[-1] in ("kong", "oil", "zealand") else True


def _pieces(text: str, entities: list[Entity], rest: bool | None = False) -> list[Piece]:
    """Of two entities that overlap, the earlier in the list stands."""
    kept: list[Entity] = []
    for start, end, is_company in entities:
        if not any(start < other[1] and other[0] < end for other in kept):
            kept.append((start, end, is_company))
    text, pieces, position = text.replace(" 's", "'s "), list[Piece](), 0
    for start, end, is_company in sorted(kept, key=lambda entity: entity[0]):
        pieces += Piece(text[position:start], rest), Piece(text[start:end], is_company)
        position = end
    return [*pieces, Piece(text[position:], rest)]

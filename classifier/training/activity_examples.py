"""The labelled text that activities are fitted on: our own, and open corpora with labels of ours."""

import gzip
import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from classifier.activities.opening import Sentence, opening
from classifier.activity_types import ACTIVITY_TYPES, STATUSES
from classifier.english.activity_words import meanings
from classifier.errors import InputError
from classifier.formats.bundled import rows
from classifier.text.words import WordTable

_LETTERS = "XYZWVUTS"
_MARK = re.compile(r"\{([A-Z])\}")
#: A word that no publisher uses, with the company's letter.
_STAND_IN = "Qzq"
_NOISE = re.compile(r" ?(<[^>]*>|\[[^\]{]*\])")

#: What publishers put around a headline or before a name, none of which changes what it reports.
_SLUGS = ("UPDATE 1-", "UPDATE 3-", "BRIEF-", "RPT-", "CORRECTED-", "Exclusive: ", "Breaking: ", "Oil: ")
_DATELINES = ("LONDON (Reuters) - ", "NEW DELHI: ", "CHICAGO, May 4, 2026 /PRNewswire/ -- ", "Mumbai: ")
_TAILS = ("; shares rise", "; stock falls", " in Europe", " this year", ", CEO says", " amid tariff turmoil")
_EPITHETS = (
    *(
        "Germany's",
        "India's",
        "UK's",
        "Brazil's",
        "US",
        "Swiss",
        "Dutch retailer",
        "state-run",
        "Tokyo-based",
    ),
    *("chipmaker", "insurer", "tech giant", "struggling", "drugmaker", "auto parts maker", "fashion chain"),
)
#: Another company, `{V}`, that only stands by.
_BYSTANDERS = (
    *(f"{{V}}{tie} {{X}}" for tie in (" supplier", " rival", "-backed", "-owned", " partner", " customer")),
    *(f"{{X}}, {tie} {{V}}," for tie in ("a rival of", "which supplies", "once part of", "a unit of")),
)
_BYSTANDER_TAILS = (
    *(", {V} says", " to take on {V}", " as {V} gains ground", " after {V} move", ", following {V}"),
    *("; {V} shares fall", " in blow to {V}", ": {V}", ", outpacing {V}", " amid competition from {V}"),
)
#: A party that has no name, and is known by a company that takes no part.
_NAMELESS = (
    *("{X} supplier", "Supplier to {X}", "Supplier to {X} and {V}", "{X} rival", "{X}-backed startup"),
    *("{X} contractor", "Former {X} unit", "Maker of parts for {X}", "{X} franchisee", "{X} and {V} vendor"),
)
#: In place of the "to" of "{X} to buy {Y}".
_STATUS_PHRASES = {
    "announced": ("will", "agrees to", "plans to", "says it will", "is to", "confirms it will", "moves to"),
    "possible": (
        *(
            "may",
            "could",
            "might",
            "in talks to",
            "likely to",
            "looks to",
            "said to plan to",
            "is expected to",
        ),
        *("weighs plan to", "considering move to", "reportedly wants to", "nears deal to", "seeks to"),
    ),
    "abandoned": (
        *("denies it will", "will not", "won't", "drops plan to", "has no plans to", "scraps plan to"),
        *("denies report that it will", "calls off plan to", "abandons bid to", "says it is not going to"),
    ),
}


@dataclass(frozen=True, slots=True)
class Activity:
    type: str
    status: str
    #: By company. Empty where the party has no name.
    roles: dict[str, str]


@dataclass(frozen=True, slots=True)
class Example:
    """Companies are written `{X}`, `{Y}` and so on."""

    title: str
    text: str
    activities: tuple[Activity, ...]

    def sentences(self, table: WordTable) -> list[Sentence]:
        words = table.read(*(_MARK.sub(rf"{_STAND_IN}\1", part) for part in (self.title, self.text)))
        mentions = {
            position: (position + 1, token[len(_STAND_IN)].upper())
            for position, token in enumerate(words.tokens)
            if token.startswith(_STAND_IN)
        }
        return opening(words, mentions, meanings())


def parse_activities(cell: str) -> tuple[Activity, ...]:
    """As in `acquisition possible buyer=X target=YZ; layoff subject=Y`."""
    activities = []
    for type, *parts in map(str.split, filter(None, cell.split(";"))):
        status = parts.pop(0) if parts and parts[0] in STATUSES else "announced"
        roles = {id: role for role, _, ids in (part.partition("=") for part in parts) for id in ids}
        if type not in ACTIVITY_TYPES or not set(roles.values()) <= set(ACTIVITY_TYPES[type]):
            raise InputError(f"{cell!r} has an unknown type or role")
        activities.append(Activity(type, status, roles))
    return tuple(activities)


def written_examples() -> list[Example]:
    return [
        Example(r["title"], r["text"], parse_activities(r["activities"])) for r in rows("activities/*.tsv")
    ]


def open_examples(folder: Path) -> Iterator[Example]:
    """Our labels name a row of a corpus, and its marked companies by order of appearance."""
    labels = {(row["corpus"], row["id"]): row["activities"] for row in rows("activity-labels.tsv")}
    for corpus in sorted({corpus for corpus, _ in labels}):
        with gzip.open(folder / f"{corpus}.jsonl.gz", "rt", encoding="utf-8") as file:
            for row in map(json.loads, file):
                if (cell := labels.get((corpus, row["id"]))) is None:
                    continue
                text = row.get("title") or row["text"]
                entities = sorted((e for e in row["entities"] if "start" in e), key=lambda e: e["start"])
                letters = dict(zip(dict.fromkeys(e["text"] for e in entities), _LETTERS, strict=False))
                for entity in reversed(entities):
                    text = f"{text[: entity['start']]}{{{letters[entity['text']]}}}{text[entity['end'] :]}"
                title, text = (text, "") if row.get("title") else ("", _NOISE.sub("", text))
                yield Example(title, text, parse_activities(cell))


def variants(example: Example, others: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """The example, and its news as other publishers might print it. `others` lend a lead or a headline."""
    yield example
    dressed = replace(example, title=_dressed(example.title, rng), text=_dressed(example.text, rng))
    if dressed.title and rng.random() < 0.5:
        dressed = replace(dressed, title=rng.choice(_SLUGS) + dressed.title)
    elif dressed.title:
        dressed = replace(dressed, title=dressed.title + rng.choice(_TAILS))
    elif rng.random() < 0.5:
        dressed = replace(dressed, text=rng.choice(_DATELINES) + dressed.text)
    yield dressed
    yield _reworded(example, rng)
    varied = example
    if not (example.title and example.text):
        fitting = [o for o in others if bool(o.title) != bool(example.title) and not (o.title and o.text)]
        alike = [other for other in fitting if other.activities == example.activities]
        other = rng.choice(
            alike if alike and rng.random() < 0.4 else [o for o in fitting if not o.activities]
        )
        if other.activities != example.activities and rng.random() < 0.5:
            other = _renamed(other, dict(zip("XYZW", "VUTS", strict=True)))
        varied = replace(example, title=example.title or other.title, text=example.text or other.text)
    if rng.random() < 0.25:
        varied = replace(varied, title=" ".join(word[0].upper() + word[1:] for word in varied.title.split()))
    if len(named := sorted(set(_MARK.findall(varied.title + varied.text)))) > 1 and rng.random() < 0.4:
        varied = _unrecognised(varied, rng.choice(named))
    yield varied


def _reworded(example: Example, rng: random.Random) -> Example:
    """With another status, a bystander, or a party that has no name."""
    title, activities = example.title, example.activities
    if title.startswith("{X} to ") and len(activities) == 1 and activities[0].status == "announced":
        status = rng.choice(STATUSES)
        title = title.replace(" to ", f" {rng.choice(_STATUS_PHRASES[status])} ", 1)
        return Example(title, "", (replace(activities[0], status=status),))
    if not title or example.text:
        return replace(example, text=example.text.replace("{X} ", rng.choice(_BYSTANDERS) + " ", 1))
    if title.startswith("{X} ") and rng.random() < 0.25:
        others = (replace(a, roles={id: a.roles[id] for id in a.roles if id != "X"}) for a in activities)
        return Example(title.replace("{X}", rng.choice(_NAMELESS), 1), "", tuple(others))
    if "{X} " in title and rng.random() < 0.4:
        return replace(example, title=title.replace("{X} ", rng.choice(_BYSTANDERS) + " ", 1))
    return replace(example, title=title + rng.choice(_BYSTANDER_TAILS))


def _dressed(text: str, rng: random.Random) -> str:
    def described(mark: re.Match[str]) -> str:
        alone = text[mark.start() - 1 : mark.start()] != "-" and rng.random() < 0.35
        return f"{rng.choice(_EPITHETS)} {mark[0]}" if alone else mark[0]

    return _MARK.sub(described, text)


def _renamed(example: Example, letters: dict[str, str]) -> Example:
    title, text = (
        _MARK.sub(lambda m: f"{{{letters.get(m[1], m[1])}}}", t) for t in (example.title, example.text)
    )
    return replace(example, title=title, text=text)


def _unrecognised(example: Example, letter: str) -> Example:
    """As when the recogniser misses a company. The others keep their roles, and gain none."""
    title, text = (part.replace(f"{{{letter}}}", "Norvik") for part in (example.title, example.text))
    return replace(example, title=title, text=text)

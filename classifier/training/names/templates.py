"""The written headlines and leads in `names/`, with names swapped in. Its README gives the format."""

import random
import re
from collections.abc import Sequence
from string import ascii_uppercase

from classifier.english.cues import GIVEN_NAME, WORDS
from classifier.formats.bundled import FOLDER, items, rows
from classifier.knowledge import Company, Knowledge
from classifier.training.names.marked_text import Marked, Piece, title_case

_SLOT = re.compile(r"(\[[^\]]+\]|@\+?|\{\w\+?\}|%[a-zG]\b)")
_TYPES = ("company", "firm", "group", "maker", "giant", "specialist", "provider", "startup", "supplier")
_ENGLISH_NEWS = {"US", "GB", "IE", "CA", "AU", "IN", "ZA"}
#: Sometimes a public body, an abbreviation, a noun, a place or a person stands where a company would.
#: That teaches the recogniser to heed the word as well as its context.
_DECOYS, _DECOY_SHARE = "bbaccgp", 0.15
_INVENTED_SHARE = 0.12


class Templates:
    def __init__(
        self, knowledge: Knowledge, people: Sequence[str], towns: Sequence[str], chance: random.Random
    ):
        self._chance = chance
        self.lines = [
            line
            for path in sorted(FOLDER.glob("names/*.txt"))
            for line in path.read_text(encoding="utf-8").splitlines()
            if not line.startswith("#")
        ]
        self.lines += [f"{row['title']} | {row['text']}" for row in rows("activities/*.tsv")]
        self._fillers = {row["slot"]: items(row["fillers"]) for row in rows("names/fillers.tsv")}
        lexicon = knowledge.lexicon
        trades = (f"{domain} {chance.choice(_TYPES)}" for domain in lexicon.domains)
        self._fillers["d"] = (*lexicon.agents, *trades)
        places = list(rows("places.tsv"))
        self._fillers["n"] = tuple(name for row in places[:60] for name in items(row["adjectives"])[:1])
        self._places = [
            [name for row in places if row["country"] for name in items(row[column])]
            for column in ("names", "places")
        ] + [list(towns)]
        self._people, self._given = people, sorted(WORDS[GIVEN_NAME])
        self._prominent = [company for company in knowledge.companies if company.prominent]
        others = [c for c in knowledge.companies if not c.prominent and not _reads_as_person(c.name)]
        self._obscure = [company for company in others if company.country in _ENGLISH_NEWS]
        self._foreign = [company for company in others if company.country not in _ENGLISH_NEWS]
        self._famous_words = [c for c in self._prominent if c.ambiguous]

    def fill(self, line: str) -> Marked:
        chance = self._chance
        title, bar, body = line.partition(" | ")
        if not bar and title.endswith((".", '"', ")")):
            title, body = "", title
        chosen: dict[str, tuple[str, str]] = {}
        is_decoy = chance.random() < _DECOY_SHARE and "+" not in line
        heading, lead = (
            self._pieces(part, chosen, is_title, is_decoy)
            for part, is_title in ((title, True), (body, False))
        )
        style = chance.random()
        if style < 0.2:
            heading = title_case(heading, small_stop_words=style < 0.13)
        elif style < 0.22:
            heading = [piece._replace(text=piece.text.upper()) for piece in heading]
        if title and chance.random() < 0.03:
            heading.append(Piece(f" - {chance.choice(self._fillers['o'])}"))
        return Marked(heading, lead if not title or chance.random() < 0.8 else [])

    def _pieces(
        self, text: str, chosen: dict[str, tuple[str, str]], is_title: bool, is_decoy: bool
    ) -> list[Piece]:
        pieces: list[Piece] = []
        for number, part in enumerate(_SLOT.split(text)):
            opens = number == 1 and (not pieces[0].text or pieces[0].text.endswith("-"))
            if number % 2 == 0:
                pieces.append(Piece(part))
            elif part[0] == "[":
                pieces.append(Piece(part[1:-1], True))
            elif part[0] == "%":
                pieces.append(Piece(self._filler(part[1], chosen, opens)))
            elif is_decoy and "+" not in part:
                key = part if part[0] == "{" else f"@{len(chosen)}"
                decoy = self._decoy(opens)
                pieces.append(Piece(chosen.setdefault(key, (decoy, decoy))[0]))
            else:
                key = part[1] if part[0] == "{" else f"@{len(chosen)}"
                full, short = chosen[key] = chosen.get(key) or self._company()
                if "+" in part:
                    name = full + self._chance.choice(self._fillers["+"])
                else:
                    name = short if self._chance.random() < (0.6 if is_title else 0.3) else full
                pieces.append(Piece(name, True))
        return pieces

    def _filler(self, slot: str, chosen: dict[str, tuple[str, str]], opens: bool) -> str:
        chance = self._chance
        if slot in "gba" and chance.random() < _INVENTED_SHARE:
            return self._invented(slot)
        if slot in "gG":
            place = chance.choice(chance.choice(self._places))
            return place.upper() if slot == "G" else place
        if slot == "c" and not opens:
            return chance.choice(self._fillers[slot]).lower()
        if slot == "d" and opens:
            descriptor = chance.choice(self._fillers[slot])
            return descriptor[0].upper() + descriptor[1:]
        if slot not in "ps":
            return chance.choice(self._fillers[slot])
        if slot == "p" or "person" not in chosen:
            name = chance.choice(self._fillers["p"] if chance.random() < 0.3 else self._people)
            if " " not in name or chance.random() < 0.3:
                name = f"{chance.choice(self._given).title()} {name.split()[-1]}"
            chosen["person"] = name, name.split()[-1]
        return chosen["person"][slot == "s"]

    def _decoy(self, opens: bool) -> str:
        """Only familiar words: an unseen one in a company's place is most likely a company."""
        slot = self._chance.choice(_DECOYS)
        decoy = self._chance.choice(
            self._chance.choice(self._places[:2]) if slot == "g" else self._fillers[slot]
        )
        return decoy.lower() if slot == "c" and not opens else decoy

    def _invented(self, slot: str) -> str:
        """A place, a body or an abbreviation that no list has."""
        pick, fillers = self._chance.choice, self._fillers
        if slot == "g":
            return f"{pick(fillers['first'])} {pick(fillers['place'])}"
        if slot == "b":
            opening = pick(("", "National", pick(fillers["n"])))
            return f"{opening} {pick(fillers['cause'])} {pick(fillers['body'])}".lstrip()
        return "".join(self._chance.choices(ascii_uppercase, k=3))

    def _company(self) -> tuple[str, str]:
        """A name in full, and as a headline would shorten it."""
        chance = self._chance
        pools = self._prominent, self._famous_words, self._obscure, self._foreign
        company: Company = chance.choice(chance.choices(pools, (30, 14, 46, 10))[0])
        name = chance.choice([company.name, company.name, *company.aliases[:2]])
        words, draw = name.split(), chance.random()
        if company.prominent:
            if draw < 0.03:
                return f"{name} {chance.choice(self._fillers['r'])}", name
            return name, min((name, *company.aliases), key=len)
        if draw < 0.08 and len(words) > 2:
            return name, "".join(word[0] for word in words if word[0].isupper())
        if len(words) > 2 and draw < 0.5:
            return name, " ".join(words[:2]) if words[1][0].isupper() else name
        is_own = (
            len(words[0]) > 2
            and words[0].lower() not in self._fillers["-"]
            and words[0] not in self._places[0]
        )
        return (words[0] if draw > 0.85 else name, words[0]) if is_own and draw > 0.35 else (name, name)


def _reads_as_person(name: str) -> bool:
    return name.count(" ") == 1 and name.split()[0].lower() in WORDS[GIVEN_NAME]

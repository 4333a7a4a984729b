"""Generate a large archive of small articles: `python -m bench.big_archive HOME --articles 1000000`.

Words, companies, feeds and countries follow Zipf's law, and the articles spread over the past year.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, islice
from pathlib import Path

from classifier.activity_types import ACTIVITY_TYPES, STATUSES
from classifier.formats.bundled import items, rows
from classifier.places import country_names
from classifier.results import ActivityTag, CompanyTag, SectorTag
from classifier.starter.sources import starter_taxonomy
from stream.archive import archive_path
from stream.archive.sqlite.archive import SqliteArchive
from stream.home.clock import HomeClock
from stream.records.event import Event, FeedRef

SPAN = timedelta(days=360)
COMMON = "the of to and a in said for that its on with company year market is by at from will".split()  # noqa: SIM905
_INVENTED_COMPANIES = 100_000
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "or")]


def _zipf(rng: random.Random, values: list, size: int) -> list:
    """A pool in which a uniform choice follows Zipf's law."""
    return rng.choices(values, cum_weights=list(accumulate(1 / (n + 3) for n in range(len(values)))), k=size)


def _activity(rng: random.Random, type: str, *ids: str) -> ActivityTag:
    roles = {role: (id,) for role, id in zip(ACTIVITY_TYPES[type], ids, strict=False)}
    return ActivityTag(type, 0.8, tuple(dict.fromkeys(ids[: len(roles)])), rng.choice(STATUSES), roles)


def events(
    count: int, *, seed: int = 0, end: datetime | None = None, span: timedelta = SPAN
) -> Iterator[Event]:
    """Oldest first. Each seed gives other ids, about the same companies."""
    rng, end, taxonomy = random.Random(0), end or datetime.now(UTC), starter_taxonomy()
    invented = list(dict.fromkeys("".join(rng.choices(_SYLLABLES, k=3)) for _ in range(150_000)))
    terms = {row["sector"]: items(row["terms"]) for row in rows("terms.tsv")}
    fine = [sector.id for sector in taxonomy.sectors if sector.parent]
    tags = {s.id: SectorTag(s.id, s.level, s.name, 0.9, ("rote", "svm"), ()) for s in taxonomy.sectors}

    firms = [
        (r["id"], r["name"].rstrip("?"), items(r["sectors"])[0], r["parent"] or None)
        for r in rows("companies/written-*.tsv")
    ]
    rng.shuffle(firms)
    known = len(firms)
    firms += [
        (f"{w}-ltd", f"{w.title()} Ltd", rng.choice(fine), None) for w in invented[-_INVENTED_COMPANIES:]
    ]
    companies = [
        (CompanyTag(id, name, n < known, (name,), (), 0.9, (), {}, parent), sector)
        for n, (id, name, sector, parent) in enumerate(firms)
        if sector in taxonomy
    ]
    sectors = {id: tuple(tags[s] for s in sorted(taxonomy.with_parents([id]))) for id in taxonomy.ids}

    rng, pool = random.Random(seed), min(1_000_000, 1000 + 4 * count)
    words = _zipf(rng, COMMON + list(terms["business"]) + invented[:40_000], pool)
    named = _zipf(rng, companies, pool)
    feeds = _zipf(rng, [FeedRef(f"f{n}", f"{w.title()} Times") for n, w in enumerate(invented[:2000])], pool)
    countries = _zipf(rng, [(code,) for code in country_names()], pool)
    types = _zipf(rng, [None, None, *ACTIVITY_TYPES], pool)

    for number in range(count):
        at, id = rng.randrange(pool - 50), f"{rng.getrandbits(96):024x}"
        (company, sector), (other, _) = rng.choice(named), rng.choice(named)
        feed, topic = rng.choice(feeds), rng.sample(terms[sector], 4)
        time, publisher = end - span * (1 - number / count), f"{feed.name.split()[0].lower()}.example"
        yield Event(
            schema=1,
            id=id,
            revision=0,
            status="tagged",
            url=f"https://{publisher}/{id}",
            publisher=publisher,
            feed=feed,
            title=" ".join([company.name, topic[0], *words[at : at + 5]]),
            text=" ".join([company.name, *words[at + 5 : at + 45], *topic, "with", other.name]) + ".",
            text_source="page",
            language="en",
            published=time,
            first_seen=time,
            tagged=time,
            backfill=False,
            sectors=sectors[sector],
            companies=(company,) if other is company else (company, other),
            activities=(_activity(rng, type, company.id, other.id),) if (type := rng.choice(types)) else (),
            countries=rng.choice(countries),
            fingerprint=id[:16],
            model="generated",
            uncertainty=round(rng.random(), 2),
        )


def build(home: Path, articles: int) -> None:
    """Every tenth article joins the story of the one before it."""
    with SqliteArchive(archive_path(home), HomeClock(home)) as archive:
        archive.db.execute("PRAGMA synchronous = OFF")
        archive.db.execute("PRAGMA cache_size = -1000000")
        stream = events(articles, seed=archive.sequence)
        while batch := list(islice(stream, 20_000)):
            with archive.writing() as writer:
                for number, event in enumerate(batch):
                    writer.put(event)
                    joins = number % 10 == 1
                    story = batch[number - joins].id
                    writer.put_story(event.id, story, "same_event" if joins else "first", announced=True)
            print(f"{archive.count():,} articles", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--articles", type=int, default=1_000_000)
    arguments = parser.parse_args()
    build(arguments.home, arguments.articles)

"""What archiving and grouping cost beside tagging, and an article's size: `python -m bench.archive`.

The Guardian's articles are tagged from their text, with no page to extract, and arrive at 2,000 a day.
"""

import argparse
import html
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from bench.guardian import load_articles
from classifier import Tagger
from stream.archive import archive_path
from stream.archive.upkeep import Upkeep
from stream.records.article import Article
from stream.records.event import Event
from stream.settings import load_settings
from stream.topics import Message, open_topics
from stream.worker.events import make_events

_APART = timedelta(days=1) / 2000


def real_articles(count: int) -> list[tuple[Article, bytes]]:
    rows = sorted(load_articles() + load_articles(name="unlabelled"), key=lambda row: row["published"])[
        -count:
    ]
    start = datetime.now(UTC) - len(rows) * _APART
    return [
        (
            Article(
                id=f"{number:032x}",
                url=f"https://paper{number % 20}.example/{row['id']}",
                title=row["title"],
                content="".join(f"<p>{html.escape(line)}</p>" for line in row["text"].split("\n")),
                first_seen=start + number * _APART,
            ),
            b"",
        )
        for number, row in enumerate(rows)
    ]


def archiving_seconds(home: Path, events: list[Event], tagger: Tagger, at_once: int) -> float:
    """Of CPU, from the tagged topic to the stories topic."""
    settings, spent = load_settings(home=home), 0.0
    with open_topics(settings) as topics, Upkeep(settings) as upkeep:
        for start in range(0, len(events), at_once):
            batch = events[start : start + at_once]
            topics.publish(
                [Message(topics.names.tagged, e.id.encode(), msgspec.json.encode(e)) for e in batch]
            )
            started = time.process_time()
            while upkeep.step(lambda: tagger.model.taxonomy):
                pass
            spent += time.process_time() - started
    return spent


def main(count: int) -> None:
    tagger, articles = Tagger.starter(), real_articles(count)
    events = make_events(tagger, articles)
    # The second time, when the tagger has met the words, and with nothing to extract.
    started = time.process_time()
    tagger.tag_many((event.title, event.text) for event in events)
    tagging, count = time.process_time() - started, len(events)
    print(f"{count:,} articles of {sum(len(e.text.split()) for e in events) / count:.0f} words on average\n")
    seconds = {"tagging": tagging}
    for at_once in 50, count:
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            seconds[f"archiving, {at_once:,} at a time"] = archiving_seconds(home, events, tagger, at_once)
            size = archive_path(home).stat().st_size
    print("| work | ms an article | ratio to tagging |\n|---|--:|--:|")
    for name, spent in seconds.items():
        print(f"| {name} | {1000 * spent / count:.2f} | {spent / tagging:.2f} |")
    print(f"\nThe archive takes {size / count / 1000:.1f} kB an article.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=4000)
    main(parser.parse_args().articles)

import gzip
import json
import random
from datetime import UTC, datetime

import brotli
import pytest

from classifier.errors import SectorwireError
from stream.archive import open_archive
from stream.feeds.addresses import article_id
from stream.history.importing import import_history
from stream.topics import open_topics
from tests.support.command import json_lines
from tests.support.kafka import own_settings
from tests.support.polling import Home, page_of, prose, story
from tests.support.warc import warc_record
from tests.support.web import Site, rss

PAGE = page_of("Plant closes", prose("The plant"))
URL = "https://paper.test/news/plant-7"


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


def saved(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def imported(home, *paths, on_progress=lambda _: None):
    """The new records, and the problems."""
    problems = []
    home.counts = import_history(home.settings, paths, problems.append, on_progress)
    return home.read(), problems


def test_rows_keep_their_ids_addresses_and_dates_and_come_once(home, tmp_path):
    rows = [{"id": "a1", "title": "A", "text": "Text", "date": "2019-05-04"}, {"url": URL, "title": "B"}]
    corpus = saved(tmp_path / "news.jsonl", *rows, rows[0])
    ((first, text), (second, _)), problems = imported(home, corpus)
    assert (first.id, first.published, text) == ("a1", datetime(2019, 5, 4, tzinfo=UTC), b"Text")
    assert (second.id, second.url, second.backfill, problems) == (article_id(URL), URL, True, [])
    assert imported(home, corpus) == ([], []) and home.counts.known == 3


def test_two_files_that_number_their_rows_alike_lose_nothing(home, tmp_path):
    for name in "ab":
        saved(tmp_path / f"{name}.jsonl", {"id": 1, "title": name, "text": name})
    files = sorted(tmp_path.glob("*.jsonl"))
    records, _ = imported(home, *files)
    assert len({article.id for article, _ in records}) == 2 and home.counts.renamed == 1
    assert imported(home, *files[::-1]) == ([], [])


def test_a_row_whose_text_was_mended_is_not_imported_again(home, tmp_path):
    for text in "Txet", "Text":
        rows = (
            {"id": 1, "url": URL, "title": text},
            {"id": 2, "title": "B", "date": "2019-05-04", "text": text},
        )
        imported(home, saved(tmp_path / "news.jsonl", *rows))
    assert (home.counts.new, home.counts.known) == (0, 2)


def test_what_was_polled_is_not_imported_nor_the_other_way_round(home, tmp_path):
    with Site() as site:
        polled, old = story(site, "Polled"), story(site, "Old")
        home.add(site.serve("/feed", rss([polled])))
        home.poll()
        rows = (
            {"id": n, "url": item["link"], "title": item["title"]} for n, item in enumerate([polled, old])
        )
        records, _ = imported(home, saved(tmp_path / "news.jsonl", *rows))
        site.serve("/feed", rss([polled, old]))
        assert ([article.title for article, _ in records], home.titles()) == (["Old"], [])


def test_an_import_that_is_cut_short_goes_on_where_it_stopped(home, tmp_path):
    corpus = saved(tmp_path / "news.jsonl", *({"title": f"Story {n}"} for n in range(700)))

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        imported(home, corpus, on_progress=interrupt)
    first = home.read()
    records, _ = imported(home, corpus)
    assert first and sorted(a.title for a, _ in first + records) == sorted(f"Story {n}" for n in range(700))


def test_a_full_log_that_nobody_empties_stops_it_with_advice(tmp_path, monkeypatch):
    monkeypatch.setattr("stream.history.importing.PATIENCE_SECONDS", 0)
    rows = ({"title": str(n), "text": random.Random(n).randbytes(2000).hex()} for n in range(600))
    with pytest.raises(SectorwireError, match=r"after 500 new articles.*sectorwire run"):
        imported(Home(tmp_path / "home", log_max_size="1MiB"), saved(tmp_path / "news.jsonl", *rows))


def test_a_folder_gives_its_pages_and_archives_and_names_a_bad_file(home, tmp_path):
    (folder := tmp_path / "saved").mkdir()
    (folder / "a.html").write_text(f'<html><head><link rel="canonical" href="{URL}"></head>{PAGE}')
    (folder / "b.warc").write_bytes(warc_record(f"{URL}8", PAGE))
    (folder / "broken.warc").write_text("Not an archive")
    records, (problem,) = imported(home, folder)
    assert {article.url for article, _ in records} == {URL, f"{URL}8"} and "broken.warc" in problem


RECORDS = [
    warc_record(f"{URL}?a", PAGE, kind="request"),
    warc_record(f"{URL}?moved", PAGE, 301),
    warc_record(f"{URL}.png", "PNG", headers=["Content-Type: image/png"]),
    warc_record("https://paper.test/", PAGE),
    warc_record(f"<{URL}>", PAGE),
    warc_record(f"{URL}?utm_source=again", PAGE),
    warc_record(
        f"{URL}1", brotli.compress(PAGE.encode()), headers=["content-type: text/html", "content-encoding: br"]
    ),
    warc_record(f"{URL}2", PAGE, headers=["Content-Type: text/html", "Content-Encoding: gzip"]),
    warc_record(
        f"{URL}3",
        f"{len(PAGE):x}\r\n{PAGE}\r\n0\r\n\r\n",
        headers=["Content-Type: text/html", "Transfer-Encoding: chunked"],
    ),
]
PACKINGS = {
    "plain": b"".join(RECORDS),
    "by record": b"".join(map(gzip.compress, RECORDS)),
    "as a whole": gzip.compress(b"".join(RECORDS)),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_web_archive_gives_its_pages_only_and_a_cut_in_it_is_named(home, tmp_path, packing):
    (path := tmp_path / "crawl.warc.gz").write_bytes(PACKINGS[packing][:-60])
    before, (problem,) = imported(home, path)
    path.write_bytes(PACKINGS[packing])
    after, problems = imported(home, path)
    assert "cut off" in problem and problems == []
    assert [(a.url, page.decode()) for a, page in before + after] == [(URL + n, PAGE) for n in ["", *"123"]]
    assert after[0][0].first_seen == datetime(2019, 5, 4, 8, tzinfo=UTC)


def test_with_kafka_it_returns_when_the_broker_has_the_articles(kafka, tmp_path):
    settings = own_settings(tmp_path / "home", kafka)
    corpus = saved(tmp_path / "news.jsonl", {"id": "a", "title": "A"}, {"id": "b", "title": "B"})
    import_history(settings, [corpus], pytest.fail, lambda _: None)
    with open_topics(settings) as topics, topics.reader([topics.names.articles]) as reader:
        assert sorted(record.key for record in reader.until_end({})) == [b"a", b"b"]


def test_old_articles_are_tagged_and_stay_in_the_archive_of_a_home_with_no_feeds(tmp_path):
    text = "The carmaker will cut 900 jobs at its assembly plant after sales of electric cars fell."
    corpus = saved(tmp_path / "news.jsonl", {"id": "a1", "title": "Cuts", "text": text, "date": "2012-05-04"})
    home = "--home", tmp_path / "home"
    assert json_lines("import", corpus, *home)[0]["new"] == 1
    (event,) = json_lines("run", "--once", *home)
    assert (event["id"], event["text"], event["backfill"]) == ("a1", text, True)
    with open_archive(tmp_path / "home") as archive:
        assert archive.get("a1").published.year == 2012

import csv
import gzip
import html
import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from stream.feeds.parsing.document import decode, parse_feed
from stream.feeds.parsing.entries import Entry, with_dates
from stream.feeds.parsing.lenient import read_leniently
from stream.feeds.parsing.xml import mend
from tests.support.web import rss

URL = "https://example.com/feeds/all"
LINK = "https://example.com/a?x=1&y=2"
ESCAPED = LINK.replace("&", "&amp;")
WHEN = datetime(2026, 5, 4, 8, tzinfo=UTC)
RSS_2 = (
    '<rss version="2.0"><channel><title>Paper</title><item><title>Café &amp; bar</title>'
    f"<link>{ESCAPED}</link>"
    "<pubDate>Mon, 04 May 2026 10:00:00 +0200</pubDate></item></channel></rss>"
)
RDF = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
    ' xmlns:dc="http://purl.org/dc/elements/1.1/"'
    ' xmlns="%s"><channel><title>Paper</title></channel><item><title>Café &amp; bar</title>'
    f"<link>{ESCAPED}</link>"
    "<dc:date>2026-05-04T08:00Z</dc:date></item></rdf:RDF>"
)
ATOM = (
    '<feed xmlns="%s" xml:base="/"><title>Paper</title><entry><id>tag:1</id>'
    '<title type="html">&lt;b>Café&lt;/b> &amp;amp; bar</title><link rel="enclosure" href="/a.mp3"/>'
    '<link href="a?x=1&amp;y=2"/><updated>2026-05-04T08:00:00Z</updated></entry></feed>'
)
SITEMAP = (
    '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    f' xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"><url><loc>{ESCAPED}</loc><n:news><n:publication>'
    "<n:name>Paper</n:name></n:publication><n:title>Café &amp; bar</n:title>"
    "<n:publication_date>2026-05-04T08:00:00Z</n:publication_date></n:news></url></urlset>"
)
JSON_ITEM = {"id": 1, "url": LINK, "title": "Café & bar", "date_published": "2026-05-04T08:00:00Z"}
DECLARED = '<?xml version="1.0" encoding="%s"?>' + RSS_2
FORMS = {
    "RSS 2.0": RSS_2.encode(),
    "RSS 1.0": (RDF % "http://purl.org/rss/1.0/").encode(),
    "RSS 0.90": (RDF % "http://my.netscape.com/rdf/simple/0.9/").encode(),
    "Atom": (ATOM % "http://www.w3.org/2005/Atom").encode(),
    "Atom 0.3": (ATOM % "http://purl.org/atom/ns#").replace('xml:base="/"', f'xml:base="{LINK}"').encode(),
    "JSON Feed": b"\xef\xbb\xbf" + json.dumps({"title": "Paper", "items": [JSON_ITEM, None]}).encode(),
    "sitemap": SITEMAP.encode(),
    "gzipped sitemap": gzip.compress(SITEMAP.encode()),
    "sitemap with bare ampersands": SITEMAP.replace("&amp;", "&").encode(),
    "bare ampersands": RSS_2.replace("&amp;", "&").encode(),
    "HTML entity": RSS_2.replace("é", "&eacute;").encode(),
    "UTF-16": (DECLARED % "utf-16").encode("utf-16"),
    "Latin-1": (DECLARED % "iso-8859-1").encode("latin-1"),
    "UTF-8 declared as Latin-1": (DECLARED % "iso-8859-1").encode(),
    "undeclared UTF-16": RSS_2.encode("utf-16"),
    "UTF-16 without a mark": (DECLARED % "utf-16").encode("utf-16-le"),
    "Latin-1 declared as UTF-8": (DECLARED % "utf-8").encode("latin-1"),
    "an encoding that does not exist": (DECLARED % "ansi").encode("latin-1"),
    "UTF-8 cut inside a character": RSS_2.encode().replace(b"</item>", b"<x>\xe2\x80</x></item>"),
    "a control character": RSS_2.replace(" &amp; bar", "\x0b&amp;&#27; bar").encode(),
    "a link over two lines": RSS_2.replace("?x", "\n?x").encode(),
    "attributes in place of text": RSS_2.replace("<item>", '<br><ttl unit="min"/><item>').encode(),
    "markup in a comment": b"<!-- made from <html> -->" + RSS_2.encode(),
    "a warning first": b"\n<br /><b>Warning</b>: headers already sent\n" + RSS_2.encode(),
    "blank lines first": b"<!-- -->" + b"\n" * 60_000 + RSS_2.replace("&amp;", "&").encode(),
    "prefixed": RSS_2.replace("<", "<rss:").replace("<rss:/", "</rss:").encode(),
    "cut off in the second entry": RSS_2.replace("</channel></rss>", "<item><title>Half</title><li").encode(),
}


def by_feedparser(body, url):
    return read_leniently(mend(decode(body)), url)


def entry_date(*spellings):
    return with_dates([(Entry(), spellings)], URL, "")[0].published


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_entry(form):
    document = parse_feed(FORMS[form], URL)
    assert document.title == "Paper"
    assert [(e.title, e.link, e.published) for e in document.entries] == [("Café & bar", LINK, WHEN)]


@pytest.mark.parametrize(
    ("word", "encoding", "declared", "header"),
    [
        ("삼성전자", "cp949", "cp949", ""),
        ("Газпром", "cp1251", "windows-1251", "us-ascii"),
        ("Café\\u00e9", "cp1252", "unicode_escape", "zlib"),
        ("Нефть", "koi8-r", "", "koi8-r"),
        ("Нефть", "cp1251", "windows-1251", "UTF-8"),
        ("Tesco’s €5", "cp1252", "iso-8859-1", ""),
        ("Café", "utf-16", "utf-16", "iso-8859-1"),
        ("石油", "iso-2022-jp", "iso-2022-jp", ""),
        ("朱镕基", "gbk", "gb2312", ""),
    ],
)
def test_an_encoding_is_named_by_the_mark_the_header_or_the_declaration(word, encoding, declared, header):
    body = (DECLARED % declared).replace("Café", word).encode(encoding)
    assert parse_feed(body, URL, f"text/xml; charset={header}").entries[0].title == f"{word} & bar"


@pytest.mark.parametrize("unclosed", ["", "<br>"])
def test_bare_ampersands_are_not_taken_for_entities(unclosed):
    title, link = "AT&T on R&D, law&regulation", "https://example.com/a?id=1&lang=en&sect=2"
    item = f"<title>{title}</title><link>{link}</link><description>S&P{unclosed}</description>"
    (entry,) = parse_feed(f"<rss><channel><item>{item}</item></channel></rss>".encode(), URL).entries
    assert (entry.title, entry.link, html.unescape(entry.summary)) == (title, link, f"S&P{unclosed}")


@pytest.mark.parametrize(
    ("markup", "title"),
    [("One&lt;br&gt;two", "One two"), ("Tesco&#146;s", "Tesco’s"), ("&lt;A-shares> up", "<A-shares> up")],
)
def test_a_title_is_plain_text(markup, title):
    assert parse_feed(RSS_2.replace("Café &amp; bar", markup).encode(), URL).entries[0].title == title


def test_xhtml_content_becomes_html():
    content = '<content type="xhtml"><x:div xmlns:x="http://www.w3.org/1999/xhtml"><x:iframe/><x:p>Text</x:p>'
    body = (ATOM % "http://www.w3.org/2005/Atom").replace("</entry>", f"{content}</x:div></content></entry>")
    assert parse_feed(body.encode(), URL).entries[0].content.endswith("<iframe></iframe><p>Text</p></div>")


@pytest.mark.parametrize("read", [parse_feed, by_feedparser])
@pytest.mark.parametrize(
    ("item", "link"),
    [
        ("<guid>12345</guid>", None),
        ("<guid>https://example.com/1</guid>", "https://example.com/1"),
        ('<guid isPermaLink="false">https://example.com/1</guid>', None),
        ("<link> /1 </link>", "https://example.com/1"),
        ("<link>javascript:alert(1)</link>", None),
        ("<link>file:///tmp/1</link>", None),
        (
            "<link>https://proxy.example/1</link><feedburner:origLink>/1</feedburner:origLink>",
            "https://example.com/1",
        ),
    ],
)
def test_an_entrys_link(read, item, link):
    space = 'xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0"'
    body = f"<rss {space}><channel><item><title>T</title>{item}</item></channel></rss>"
    assert read(body.encode(), URL).entries[0].link == link


def test_a_guid_that_is_the_link_is_unescaped_in_a_broken_feed():
    body = f"<rss><channel><br><item><guid>{ESCAPED}</guid></item></channel></rss>"
    assert [(entry.link, entry.guid) for entry in parse_feed(body.encode(), URL).entries] == [(LINK, LINK)]


def test_an_element_left_open_gives_no_text():
    body = b'<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><content><title>T</content></entry></feed>'
    (entry,) = parse_feed(body, URL).entries
    assert (entry.guid, entry.summary) == ("1", "")


def test_a_broken_feed_keeps_its_text_and_not_its_captions():
    item = (
        "<item><title>Up &#55357;&#56832;</title><description>One<br>two<br>three</description>"
        "<media:content><media:description>A caption</media:description></media:content></item>"
    )
    entries = parse_feed(f"<rss><channel>{item * 300}</channel></rss>".encode(), URL).entries
    assert len(entries) == 300
    assert (entries[0].title, entries[0].summary, entries[0].content) == (
        "Up 😀",
        "One<br>two<br>three",
        "",
    )


@pytest.mark.parametrize(
    "spelling",
    [
        "Mon, 04 May 2026 04:00:00 EDT",
        "Mon, 4 May 2026 1:00:00 MST",
        "lun., 04 May 2026 08:00:00 GMT",
        "2026/5/4 08:00:00",
        "4 May 2026 8:00",
        "Monday, May 4, 2026 - 08:00",
        "Mon May 04 2026 10:00:00 GMT+0200 (CEST)",
        "2026-05-04T13:30:00.000+05:30",
        str(int(WHEN.timestamp())),
    ],
)
def test_dates_as_feeds_spell_them(spelling):
    assert entry_date("", spelling) == WHEN


@pytest.mark.parametrize(
    "text",
    ["soon", "04/05/2026", "Thu, 01 Jan 1970 00:00:00 GMT", "31 Feb 2026 00:00 GMT", "0", "1" * 70 + "m"],
)
def test_a_doubtful_date_is_unknown(text):
    assert entry_date(text) is None


def entities(declarations, text):
    item = f"<item><title>{text}</title></item>"
    return f"<!DOCTYPE rss [\n{declarations}]><rss><channel>{item}</channel></rss>".encode()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b" ", "empty"),
        (lambda: b"<!doctype html><html><body>Log in</body></html>", "web page"),
        (lambda: b"https://example.com/feed", "not a feed"),
        (lambda: b'{"error": 1}', "not a JSON Feed"),
        (lambda: b"<opml><body/></opml>", "feeds import"),
        (lambda: b"<urlset><url><loc>https://example.com/</loc></url></urlset>", "not its news"),
        (lambda: b"<urlset><url><loc>https://exa", "cut off"),
        (lambda: b"<rss><channel><title>Cut", "cut off"),
        (lambda: b"<rss>" + b"<a>" * 100_000, "nested"),
        (lambda: b"[" * 100_000, "nested"),
        (lambda: rss([{"title": "T"}] * 20_001), "more than 20000 entries"),
        (lambda: b"<rss>" + b"<a/>" * 600_000, "tags"),
        (lambda: gzip.compress(b" " * 40 * 2**20, 1), "more than 32 MiB"),
        (lambda: entities(f'<!ENTITY a "{"x" * 20_000}">', "&a;" * 20_000), "expand"),
    ],
)
def test_what_cannot_be_read_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        parse_feed(make(), URL)


def test_entities_read_no_files(tmp_path):
    (tmp_path / "private").write_text("private words")
    body = entities(f'<!ENTITY a SYSTEM "{(tmp_path / "private").as_uri()}">', "&a;")
    assert "private words" not in repr(parse_feed(body, URL))


@given(st.sampled_from(list(FORMS.values())), st.integers(0, 400), st.integers(0, 20), st.binary(max_size=6))
def test_damage_gives_entries_or_a_cause(body, place, removed, inserted):
    with suppress(InputError):
        for entry in parse_feed(body[:place] + inserted + body[place + removed :], URL).entries:
            assert entry.link is None or entry.link.lower().startswith("http")


@given(st.lists(st.text("abé ü&<>'\"’", min_size=1).map(lambda text: f"x {text} y"), max_size=4))
def test_titles_survive_both_readers(titles):
    titles = [" ".join(title.replace("<", "< ").split()) for title in titles]
    body = rss([{"title": title} for title in titles])
    for read in (parse_feed, by_feedparser):
        assert [entry.title for entry in read(body, URL).entries] == titles


def test_real_feeds_give_their_entries_and_agree_with_feedparser(shared_data):
    folder = shared_data / "feeds" / "real"
    with (folder / "MANIFEST.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    assert len(rows) == 60
    for row in rows:
        body = (folder / row["file"]).read_bytes()
        if row["item_tags"] == "0":
            with pytest.raises(InputError, match="cut off"):
                parse_feed(body, URL)
            continue
        entries = parse_feed(body, URL).entries
        assert len(entries) == int(row["item_tags"]), row["file"]
        if row["format"] != "json":
            ours, theirs = (
                [(e.link, e.guid, e.title, e.published) for e in found]
                for found in (entries, by_feedparser(body, URL).entries)
            )
            assert ours == theirs, row["file"]


def test_real_sitemaps_give_their_entries(shared_data):
    documents = [
        parse_feed(path.read_bytes(), URL) for path in (shared_data / "feeds/sitemaps").glob("*.xml")
    ]
    assert sorted(len(document.entries) for document in documents) == [1, 2, 3, 5, 6]
    assert all(e.link and e.title and e.published for document in documents for e in document.entries)

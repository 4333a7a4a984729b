"""Feeds, lists of feeds, addresses, headers and typed options."""

import gzip
import html
import json
import math
import re
import tempfile
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote, unquote
from xml.sax.saxutils import escape, quoteattr

import brotli
import msgspec
from lxml import etree
from yarl import URL

from classifier.errors import InputError
from stream.durations import parse_duration
from stream.feeds import addresses
from stream.feeds.candidates import find_candidates
from stream.feeds.discovery import advertised_feeds, linked_feeds
from stream.feeds.http import headers
from stream.feeds.http.client import Response
from stream.feeds.http.codings import unpack
from stream.feeds.http.robots import parse_rules
from stream.feeds.identity.drafts import Draft
from stream.feeds.identity.versions import Sent, is_another, is_newer
from stream.feeds.identity.window import EntryDigest, Window, identify
from stream.feeds.lists import read_list, write_opml
from stream.feeds.options import parse_options
from stream.feeds.pages.fetched import ArticlePages, FetchedPage, PageReader
from stream.feeds.pages.links import next_page, refresh_target
from stream.feeds.pages.redirects import judge_redirect
from stream.feeds.parsing.document import parse_feed
from stream.feeds.parsing.entries import Entry
from stream.feeds.parsing.lenient import read_leniently
from stream.feeds.secrets import Secrets
from stream.feeds.subscriptions import new_feed
from stream.records.article import Article, decode_article, encode_article, pack_page
from tests.fuzz.target import Target

_URL = "https://example.com/feeds/all"
_NOW = 1_800_000_000.0
_DATE = "Mon, 04 May 2026 08:00:00 GMT"
_ATOM = 'xmlns="http://www.w3.org/2005/Atom"'
_RSS = f"""<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel><title>Paper</title><ttl>5</ttl>
<item><title>Café &amp; bar</title><link>/a?x=1&amp;y=2</link><guid>1</guid><pubDate>{_DATE}</pubDate>
<description><![CDATA[<p>Text]]></description><category>Oil</category><source url="//a.b">bar</source></item>
<item><title>B</title></item></channel></rss>"""
_ATOM_FEED = f"""<feed {_ATOM} xml:base="/"><title type="text">Paper</title><entry><id>tag:1</id>
<link rel="alternate" href="a"/><updated>2026-05-04T08:00:00Z</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">A<br/></div></content></entry></feed>"""
_SITEMAP = """<urlset xmlns:n="urn:news"><url><loc>https://example.com/a?x&amp;y</loc><n:news><n:title>A</n:title>
<n:publication_date>2026-05-04</n:publication_date></n:news></url></urlset>"""
_JSON_ITEM = {"id": 1, "url": "/a", "title": "A", "content_text": "A\n\nB", "date_published": "2026-05-04"}
_XML_WORDS = (
    *b'& &nbsp; &#55357; &#x0; &e; <![CDATA[ ]]> <!-- --> <br> <item> </item> x: xml:base="//["'.split(),
    *(b'<!DOCTYPE rss [\n<!ENTITY e "x">]>', b'encoding="utf-16"', b"\xff\xfe", b"\xe2\x80", b"\x1b$B"),
    b"&amp;#" + b"1" * 4400,
)
_URL_WORDS = b"% %2e %2F %25 /../ /./ // @ : [ ] [::1] \\ #! ;jsessionid= utm_a= www. :80 \xc3\x9f".split()


def _text(content):
    return content.decode(errors="replace")


def _is_link(link):
    return addresses.split(link) and not re.search(r"[\x00-\x1f]", link) and link == link.strip()


def _feed(content):
    try:
        document = parse_feed(content, _URL)
    except InputError:
        return
    for entry in document.entries:
        assert entry.link is None or _is_link(entry.link)
        assert entry.title == " ".join(entry.title.split()) and len(entry.title) <= 1000
        assert entry.published is None or entry.published.utcoffset() == timedelta()
    feed = new_feed(_URL, {}, _NOW)
    found, window = find_candidates(feed, document, Window(), _NOW)
    assert all(decode_article(encode_article(c.article))[0] == c.article for c in found)
    for candidate in found:
        msgspec.msgpack.encode(Draft(candidate.article, candidate.entry_digest).digest)
    assert find_candidates(feed, document, window, _NOW)[0] == []


def _readers(content):
    """One entry gives the same in each format and reader, and when its feed is broken somewhere else."""
    text = re.sub("[\0-\t\x0b-\x1f\x7f-\x9f\ufffd-\uffff]", "", _text(content))
    title, path, guid, *_ = [" ".join(line.split()) for line in [*text.split("\n"), "", ""]]
    title, link, guid = f"x {title}", f"https://example.com/{quote(path, '%&;=?#')}", f"g{quote(guid, '&;')}"
    markup = escape(escape(title))
    rss = f'<rss version="2.0"><channel><title>T</title><item><title>{markup}</title>'
    rss += f"<link>{escape(link)}</link>"
    rss += f"<guid isPermaLink='false'>{escape(guid)}</guid></item></channel></rss>"
    atom = f"<feed {_ATOM}><title>T</title><entry><title type='html'>{markup}</title><id>{escape(guid)}</id>"
    atom += f"<link href={quoteattr(link)}/></entry></feed>"
    for feed in (rss, atom):
        documents = [parse_feed(feed.replace("T</", f"{t}</", 1).encode(), _URL) for t in ("T", "&", "<br>")]
        for document in [*documents, read_leniently(feed, _URL)]:
            (entry,) = document.entries
            # feedparser drops the semicolon of what looks like an entity in a link.
            assert entry.link == link or (document not in documents[:2] and re.search(r"&#?\w+;", link))
            assert entry.guid == guid
            assert entry.title == title.strip() or len(markup) > 1000


def _listed(content):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(content)
        return read_list(Path(file.name))


def _feed_list(content):
    feeds = []
    with suppress(InputError):
        for item in _listed(content):
            with suppress(InputError):
                address = addresses.feed_address(item.address)
                feeds.append(new_feed(address, parse_options(item.options, _NOW), _NOW))
    if not feeds:
        return
    msgspec.json.encode([feed.listing(_NOW) for feed in feeds])
    opml = write_opml(feeds, with_secrets=True).encode()
    etree.fromstring(opml)
    for feed, item in zip(feeds, _listed(opml), strict=True):
        assert addresses.feed_address(item.address) == feed.url
        assert parse_options(item.options, _NOW).get("headers", {}) == feed.options.headers


def _address(content):
    text = _text(content)
    assert len(addresses.article_id(text)) == 32
    with suppress(InputError):
        typed = addresses.feed_address(text)
        assert addresses.feed_address(typed) == typed
    if (link := addresses.resolve(_URL, text)) is None:
        return
    assert _is_link(link) and addresses.resolve(_URL, link) == link
    public, (host, port) = addresses.public_link(link), addresses.origin_of(link)
    assert addresses.origin_of(public) == (host, port) and not addresses.split(public).password
    # The host that is trusted and paced is the one that the client connects to.
    with suppress(ValueError):
        assert (URL(public).raw_host.rstrip(".").lower(), URL(public).port) == (host, port) or ":" in host
    key = addresses.normalise(link)
    assert addresses.normalise(public) == key or addresses.unwrap(public) != public
    if ":" not in host and len(key) < 8000 and not re.search("google|bing|facebook|reddit", key):
        assert addresses.normalise(f"{addresses.split(link).scheme}://www.{key}") == key


def _identity(content):
    """Each line is a poll, and each four bytes an entry's link, GUID, title and summary."""
    links = [None, *(f"https://example.com/{path}" for path in ("", "a", "b", "a#1", "a#2", "a?utm_a=1"))]
    window = Window()
    for poll in content.split(b"\n"):
        entries = [
            Entry(link=links[a % 7], guid="1" * (b % 4), title="t" * (c % 4), summary="s" * (d % 3))
            for a, b, c, d in zip(*[iter(poll)] * 4, strict=False)
        ]
        fresh, after = identify("feed", entries, window)
        ids = [item.id for item in fresh if item.change == "new"]
        assert len(set(ids)) == len(ids) and set(ids) == after.marks.keys() - window.marks.keys()
        window = after
        again = [item for item in identify("feed", entries, window)[0] if item.change != "edited"]
        assert again == [], "the same document gave more articles"


def _discovery(content):
    page = Response(_URL, 200, {}, content)
    with suppress(InputError):
        assert all(map(_is_link, advertised_feeds(page) + linked_feeds(page)))


def _headers(content):
    names = ("Cache-Control", "Age", "Expires", "Date", "Retry-After", "ETag", "Last-Modified")
    given = dict(zip(names, content.decode(errors="surrogateescape").split("\n"), strict=False))
    assert 0 <= headers.freshness(given, _NOW) < math.inf
    assert 0 <= headers.retry_after(given, _NOW) <= headers.LONGEST_RETRY_AFTER
    assert all(value is None or re.fullmatch("[ -~]+", value) for value in headers.validators(given))


def _secrets(content):
    """A token stays hidden whatever stands round it, in the feed's address and in what is published."""
    before, after, extra, *_ = [*_text(content).split("\n"), "", ""]
    token = "s3same" + quote(extra, safe="/+=")
    if "s3same" in unquote(before + after).lower() or "#" in before:
        return
    try:
        url = addresses.feed_address(f"https://example.com/rss?{before}&token={token}&{after}")
    except InputError:
        return
    secrets = Secrets([url])
    link = f"https://example.com/a?{before}&t={token}&{after}"
    page = " ".join([url, html.escape(url), unquote(token), quote(unquote(token), safe="")])
    shown = [secrets.masked(url), secrets.shown(link), secrets.scrub(page)]
    assert "s3same" not in " ".join([*shown, _text(secrets.scrub_page(page.encode()))])


def _options(content):
    text = _text(content)
    with suppress(InputError):
        assert parse_duration(text) >= timedelta()
        assert parse_duration(f" {text.upper()} ") == parse_duration(text) or not text.isascii()
    for name in ("name", "interval", "since", "pages", "text", "headers"):
        with suppress(InputError):
            msgspec.json.encode(new_feed(_URL, parse_options({name: text}, _NOW), _NOW))


def _robots(content):
    """A group of our own decides, whatever the rest of the file says of other agents."""
    text = re.sub("(?i)sectorwire", "other", _text(content))
    assert parse_rules(text, "Sectorwire").crawl_delay >= 0
    rules = parse_rules(f"User-agent: sectorwire\nDisallow: /a\nUser-agent: x\n{text}", "Sectorwire")
    assert not rules.allow("https://example.com/a") and rules.allow("https://example.com/b")


def _page_links(content):
    url = "https://example.com/news/a"
    assert (target := refresh_target(content, "", url)) is None or (_is_link(target) and target != url)
    if link := next_page(content, url, url, 2):
        assert _is_link(link) and addresses.normalise(link).startswith("example.com")


def _page_text(content):
    """Any page can be compared with what was sent of it, and is then no newer than itself."""
    response = Response("https://example.com/news/a-7", 200, {}, content)
    article = Article(id=addresses.article_id(_URL), url=_URL, title="Oil falls")
    article, _ = judge_redirect(article, _URL, response, Secrets([]))
    with closing(PageReader()) as reader:
        first, again = (
            Draft(article, EntryDigest(), ArticlePages(FetchedPage(response, reader))) for _ in range(2)
        )
        assert first.own_runs == again.own_runs and all(first.text_marks())
        sent = Sent(article.id, "", None, False, first.digest)
        assert not is_newer(sent, again) and not is_another(sent, again)


def _compressed(content):
    for coding in ("gzip", "deflate", "br", "zstd", "gzip, br"):
        with suppress(InputError):
            assert len(unpack(content, coding, 4096)) < 2**20


def _seeds(*texts):
    return tuple(text.encode() for text in texts)


feed = Target(_feed, _seeds(_RSS, _ATOM_FEED, _RSS.replace("</ttl>", "")), _XML_WORDS)
sitemap = Target(_feed, _seeds(_SITEMAP, _SITEMAP[:-9]), _XML_WORDS)
json_feed = Target(
    _feed, _seeds(json.dumps({"title": "T", "items": [_JSON_ITEM, {}]})), _seeds("\\ud83d", "1e999", "null")
)
readers = Target(
    _readers, _seeds("AT&T <b> café\na?id=1&lang=en\n1&2"), _seeds("&amp;", "&#65;", "]]>", "\n")
)
feed_list = Target(
    _feed_list,
    _seeds(
        f'<opml><!-- c --><outline text="A & B" xmlUrl="{_URL}?a&b" sectorwire:headers="A: 1&#10;B: 2"/>',
        f"Feeds\nurl;name;interval;since;user;password\n{_URL};A;5m;2d;ann;x\n",
        f"# Feeds\n- [A]({_URL})\nB: {_URL}?a=1,2 # daily\nexample.com/rss\n",
    ),
    _seeds("<outline ", '"', "'", "&#1;", "&amp;", "\t", "\r", ",", "|", "feed://", "@", "%00"),
)
address = Target(
    _address,
    _seeds(
        "https://ann:pw@www.Example.com:8443/a/../café;jsessionid=1?b=2&a=%7e&ref=rss#!/x",
        "https://www.google.com/url?url=https%3A//example.com/a",
        "https://news.google.com/rss/articles/CBMiDWh0dHA6Ly9hLmIvY2Q",
        "feed://localhost:80/rss",
    ),
    tuple(_URL_WORDS),
)
identity = Target(_identity, (b"\2\1\1\1\3\2\2\2\n\4\1\1\1\5\2\2\2\0\0\3\0",), (b"\n",))
discovery = Target(
    _discovery,
    _seeds(
        '<base href="/b/"><link rel="alternate" type="application/rss+xml" href="f"><a href="/rss">RSS</a>',
        "<sitemapindex><sitemap><loc>/news.xml</loc></sitemap></sitemapindex>",
    ),
    (*_URL_WORDS, b"<meta charset=utf-16>", b"<?xml ", b"&#0;"),
)
response_headers = Target(
    _headers,
    _seeds(
        f'public, max-age=60\n5\n{_DATE}\n{_DATE}\n120\n"1"\n{_DATE}',
        f"\n\nMon May  4 09:00:00 2026\n\n{_DATE}",
    ),
    _seeds("9" * 20, " -0000", " +9999", "no-cache"),
)
secrets = Target(
    _secrets, _seeds("a=1&key=markets\nu=9f8a7b6c5d4e3f2a1b0c\nx/y+=="), _seeds("&", "=", "key=", "\n")
)
robots = Target(
    _robots,
    _seeds("User-agent: *\nCrawl-delay: 1.5\nUser-agent: b # c\nAllow: /*a$\nDisallow: /\nSitemap: /s"),
    _seeds("*", "$", "%2A", "\r", ":"),
)
page_links = Target(
    _page_links,
    _seeds(
        "<meta http-equiv=refresh content=\"0; url='/b'\">",
        '<a href="/news/a?page=2">2</a>',
        "Page 1 of 3 <a rel=next href=more>",
    ),
    tuple(_URL_WORDS),
)
page_text = Target(
    _page_text,
    _seeds(
        "<title>Oil falls</title><link rel=canonical href=/a-7><h1>Oil falls</h1><main><p>"
        + "The price of oil fell again on Monday, as <b>traders</b> &amp; banks sold. " * 9
        + "<p>More to follow.<script>a<b</script></main>"
    ),
    (
        *_seeds("<h1", "</main>", "<style", "</script", "&#" + "1" * 4400, "%PDF-", "\x1f"),
        b"\xff\xfe",
        b"\x92",
    ),
)
compressed = Target(
    _compressed, (gzip.compress(b"a" * 9999, mtime=0), brotli.compress(b"a" * 9999), pack_page(b"a" * 9999))
)
options = Target(
    _options,
    _seeds("1h 30.5 min", "24 May 2026 08:00 +0200", "X-Key: 1\nA: b", "46166"),
    _seeds("9" * 9, "w", "²"),
)

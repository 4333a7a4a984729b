"""Pages, feed entries and plain text, through to their events."""

from functools import cache

import msgspec

from classifier import Tagger
from classifier.errors import InputError
from classifier.text.tokens import tokenise
from stream.extract import extract_page, fragment_text
from stream.extract.plain import split_plain_text
from tests.fuzz.target import Target

_PROSE = "Volvo Cars, the Swedish carmaker, said on Monday that it would cut 3,000 jobs in Gothenburg."
_PAGE = f"""<!doctype html><html lang="en"><head><title>Volvo cuts jobs | Daily</title>
<meta property="article:published_time" content="4 May 2026 08:00 CET">
<link rel="canonical" href="/a/1"><script type="application/ld+json">{{"datePublished": "2026-05-04T08:00Z",
"articleBody": "{_PROSE}"}}</script></head><body><nav><a href="/">Home</a></nav>
<article><h1>Volvo cuts jobs</h1>
<div class="article-body"><p>{_PROSE}</p><p>{_PROSE} <a href="/b">More</a></p><ul><li>{_PROSE}</ul>
<table><tr><td>1<td>2</table></div><aside class="related"><p>{_PROSE}</aside></article></body></html>"""
_LIVE = f"""<title>Volvo cuts jobs: live</title>
<article><h1><span class=kicker>Cars</span><br>Volvo cuts jobs: live</h1>
<p>By Ann Lee, 4 May 2026 10:00 IST</p>{f"<article><time>9:00</time><p>{_PROSE}</p></article>" * 3}</article>
<article><h1>Next</h1>{f"<p>{_PROSE}</p>" * 5}</article>"""
_SCRIPTED = f"""<title>Volvo cuts jobs</title><body><noscript><p>{_PROSE * 3}</p></noscript><script>window.S =
{{"title": "Volvo cuts jobs",
"body": [{{"type": "paragraph", "children": [{{"text": "{_PROSE * 4}"}}]}}]}}</script>"""
_MARKUP = (
    *(b"<script>", b"</script>", b"<nav>", b"</nav>", b"<time>", b"</article>", b"</h1>", b"\\ud800"),
    *(f"<{tag}>".encode() for tag in ["p", "/p", "div", "/div", "h1", "h2", "a", "article", "figure", "svg"]),
    *(b'class="ad"', b'style="display:none"', b"<meta charset=utf-16>", b"&#0;", b"\xc2\xad", b"<frameset>"),
)


@cache
def _tagger():
    return Tagger.starter()


def _is_clean(text):
    return not text or all(line and line == line.strip() for line in text.split("\n"))


def _page(content):
    try:
        found = extract_page(content, url="https://example.com/a/1")
    except InputError:
        return
    assert _is_clean(found.text) and "\n" not in found.title
    assert found.published is None or found.published.utcoffset().total_seconds() == 0
    assert found.canonical is None or found.canonical.startswith(("http://", "https://"))
    msgspec.json.encode(found)


def _fragment(content):
    try:
        text = fragment_text(content.decode(errors="replace"))
    except InputError:
        return
    assert _is_clean(text)


def _article(content):
    title, text = split_plain_text(content.decode(errors="replace"))
    assert all(token.split() == [token] for token in tokenise(text))
    tagging = _tagger().tag(title, text)
    assert all(0 <= sector.score <= 1 for sector in tagging.sectors)
    assert all(c.id and c.mentions and 0 <= c.salience <= 1 for c in tagging.companies)
    ids = [company.id for company in tagging.companies]
    assert len(ids) == len(set(ids))
    assert all(set(activity.companies) <= set(ids) for activity in tagging.activities)
    msgspec.json.encode(tagging)


page = Target(
    _page, (_PAGE.encode(), _PAGE.encode("cp1252") + b"\x93", _LIVE.encode(), _SCRIPTED.encode()), _MARKUP
)
fragment = Target(_fragment, (f"<p>{_PROSE}<br><b>1 < 2</b>".encode(), b"One line\nand a < sign"), _MARKUP)
article = Target(
    _article,
    (
        f"# Volvo Cuts Jobs As Sales Fall\n\n{_PROSE}".encode(),
        b"Nordavia Airlines Ltd (NYSE: NAV) agreed to buy J.P. Morgan's stake in Rolls-Royce, an analyst "
        b"at Bank of America said. Lenders such as Barclays, HSBC and Zip-Co (ZC) will open a U.S. plant.",
    ),
    tuple(
        word.encode()
        for word in [" Inc.", " & Co", ", the ", " maker of ", "’s ", " - ", " (", " Group", " Apple", "\n"]
    ),
)

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from stream.extract import extract_page, fragment_text
from stream.extract.document import MAX_BYTES, MAX_TAGS
from tests.support.markup import LINES, OTHER, TEXT, TITLED, page, paragraphs, read


def test_an_article_is_read():
    found = read(page())
    assert (found.title, found.text, found.language, found.wall) == ("Norvik buys a mill", TEXT, "en", False)


@pytest.mark.parametrize(
    "interruption",
    [
        f"<div class='relatedStories'><p>{OTHER}</p></div>",
        f"<h3>More on this</h3><ul><li><a href=/a>{OTHER}</a><li><a href=/b>{OTHER}</a></ul>",
        f"<p>Read more: {OTHER}</p>",
        "<div class='market-ticker'>HLX +1.2% QRY -0.4%</div>",
        f"<figure><img src=a.jpg><figcaption>{OTHER}</figcaption></figure>",
        "<p>Sign up for our morning newsletter and never miss a story.</p>",
        "<p>Advertisement</p>",
        f"<aside><p>{OTHER}</p></aside>",
        f"<p style='display:none'>{OTHER}</p>",
        f"<div><div><img src=a.jpg></div><p>{OTHER}</p><p>A picture by our own photographer</p></div>",
        f"<script>let a = '<p>{OTHER}</p>'</script><svg><text>{OTHER}</text></svg>",
        "<table>" + "<tr><td>Helix Motors<td>12.5" * 200 + "</table>",
    ],
    ids=lambda html: html[:24],
)
def test_interruptions_stay_out(interruption):
    assert read(page(within=interruption)).text == TEXT


def test_longer_comments_and_teasers_do_not_win():
    teaser = f"<article><h2><a href=/a>Results</a></h2><p>{OTHER}</p></article>"
    after = f"<div id=comments>{paragraphs([OTHER] * 12)}</div><div>{teaser * 12}</div>"
    assert read(page(after=after)).text == TEXT


@pytest.mark.parametrize(
    "story",
    [
        "<br><br>".join(LINES),
        "".join(f"<div><div><p>{line}</p></div></div>" for line in LINES),
        f"<div class=part>{paragraphs(LINES[:3])}</div><div class=ad>{OTHER}</div>"
        f"<div class=part>{LINES[3]}</div>",
        f"<div class='with-sidebar print:hidden'>{paragraphs(LINES)}</div>",
        f"<div class=right-rail>{paragraphs(LINES)}</div>",
        f"<p>{LINES[0]}</p><div style='display: none'>{paragraphs(LINES[1:])}</div>",
        f"<form><table><tr><td>{paragraphs(LINES)}</td></tr></table></form>",
        f"{paragraphs(LINES[:3])}<a name=more>{paragraphs(LINES[3:])}</a>",
    ],
    ids=["breaks", "wrapped", "split", "described", "misnamed", "folded", "table", "anchor"],
)
def test_any_layout_gives_the_same_text(story):
    assert read(page(story=story)).text == TEXT


def test_headings_small_tables_and_tickers_in_sentences_stay():
    within = (
        "<h2 id=share-price>Share price</h2><table><tr><td>Sales<td>12</table>"
        "<p>Watch-maker Tikka (<span class=ticker>HEL: TIK</span>) sold its <a href=/s>stake</a>.</p>"
    )
    kept = ["Share price", "Sales 12", "Watch-maker Tikka (HEL: TIK) sold its stake."]
    assert read(page(within=within)).text.splitlines() == LINES[:2] + kept + LINES[2:]


def test_an_article_drawn_by_script_comes_from_its_linked_data():
    data = json.dumps({"articleBody": "\n".join(LINES * 2)})
    found = read(f"<script type='application/ld+json'>{data}</script><noscript>Enable JavaScript</noscript>")
    assert (found.text.splitlines(), found.wall) == (LINES * 2, False)


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>Norvik buys a mill - Business | Example</title><h1>Example</h1>", "Norvik buys a mill"),
        (
            "<title>Norvik - what its chief did next and why</title>",
            "Norvik - what its chief did next and why",
        ),
        (
            "<meta property=og:title content='Norvik &amp; Sons sold'><title>News</title>",
            "Norvik & Sons sold",
        ),
        (
            f"{TITLED}<h1><div><a href=/b>Business | </a></div><b>Norvik buys a mill</b></h1>",
            "Norvik buys a mill",
        ),
        (f"{TITLED}<h1><span>Paper chase</span><br>Norvik buys a big mill</h1>", "Norvik buys a big mill"),
        (f"{TITLED}<h1><span>Exclusive</span><span>Norvik buys a mill</span></h1>", "Norvik buys a mill"),
        ("<h1><span class=kicker>Deals</span> Norvik buys a mill</h1>", "Norvik buys a mill"),
        (f"{TITLED}<h1>Norvik buys<br>a <em>mill</em></h1>", "Norvik buys a mill"),
        (f"{TITLED}<h1><span>N</span>orvik buys a mill</h1>", "Norvik buys a mill"),
        ("<svg><title>Logo</title></svg><h1>Norvik\n buys a mill</h1>", "Norvik buys a mill"),
    ],
)
def test_the_title_is_the_headline_without_the_site(html, title):
    assert read(html).title == title


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("2026-05-04T10:00:00+02:00", (2026, 5, 4, 8)),
        ("2026-05-04T08:00:00.000Z", (2026, 5, 4, 8)),
        ("Mon, 04 May 2026 04:00:00 EDT", (2026, 5, 4, 8)),
        ("Mon May 04 2026 10:00:00 GMT+0200 (Central European Summer Time)", (2026, 5, 4, 8)),
        ("2026/5/4 08:00:00", (2026, 5, 4, 8)),
        ("May 4, 2026", (2026, 5, 4)),
        ("24/05/2026", (2026, 5, 24)),
        ("04/05/2026", None),
        ("May 2026", None),
        ("0001-01-01T00:00:00+05:00", None),
        ("4 May 2026 10:00 +9900", None),
        ("yesterday", None),
    ],
)
def test_a_date_is_utc_or_unknown(stated, expected):
    found = read(page(head=f"<meta property='article:published_time' content='{stated}'>"))
    assert found.published == (expected and datetime(*expected, tzinfo=UTC))


def test_a_date_also_comes_from_linked_data_a_time_element_or_the_address():
    day = datetime(2026, 5, 4, tzinfo=UTC)
    script = '<script type="application/ld+json">{"datePublished": "2026-05-04T02:00:00+02:00"}</script>'
    assert read(page(head=script)).published == day
    assert (
        read(
            page(before="<time datetime=2020-01-01></time>", within="<time datetime=2026-05-04></time>")
        ).published
        == day
    )
    assert read(page(), url="https://example.com/2026/05/04/mill").published == day


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("/business/mill-12#top", "https://www.example.com/business/mill-12"),
        ("https://example.com/?p=12", "https://example.com/?p=12"),
        ("//news.example.com/mill-12", "https://news.example.com/mill-12"),
        ("https://www.example.com/", None),
        ("/en-gb/index.html", None),
        ("/business/", None),
        ("https://other.org/business/mill-12", None),
        ("https://notexample.com/mill-12", None),
        ("https://user@example.com/mill-12", None),
        ("javascript:alert(1)", None),
        ("http://[broken/mill-12", None),
    ],
)
def test_only_a_believable_canonical_link_is_kept(claim, expected):
    assert read(page(head=f"<link rel=canonical href='{claim}'>")).canonical == expected


@pytest.mark.parametrize(
    ("codec", "head", "content_type"),
    [
        ("utf-8", "<meta charset=iso-8859-1>", "text/html; charset=iso-8859-1"),
        ("utf-8-sig", "", None),
        ("utf-16", "<meta charset=utf-8>", "text/html; charset=utf-8"),
        ("cp1252", "", 'text/html; Charset="ISO-8859-1"'),
        ("cp1252", f"<!--{' ' * 2000}--><meta charset=latin1>", "text/html; charset=unheard-of"),
        ("cp1252", "", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_encoding_gives_the_same_text(codec, head, content_type):
    assert extract_page(page(head=head).encode(codec), content_type=content_type).text == TEXT


def test_one_stray_byte_does_not_spoil_utf8():
    assert extract_page(page().encode() + b"\xe2").text == TEXT


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (b" " * (MAX_BYTES + 1), "bytes"),
        (b"<p>x" * (MAX_TAGS + 1), "tags"),
        (b"<div>" * 5000 + b"x", "nested"),
        (b"<span>" * 20_000 + b"x", "nested"),
    ],
    ids=["bytes", "tags", "depth", "inline depth"],
)
def test_a_page_past_a_limit_is_refused_with_the_cause(html, cause):
    with pytest.raises(InputError, match=cause):
        extract_page(html)


def test_a_page_just_within_the_limits_is_read():
    assert read(page(head=f"<script>{'x' * 10_000_000}</script>", before="<div>" * 480)).text == TEXT


TAGS = "p div a h1 h2 table tr td li article nav figure svg title script noscript frameset template b br body"
SOUP = st.lists(
    st.sampled_from([form.format(tag) for tag in TAGS.split() for form in ("<{}>", "</{}>", "<{} class=ad>")])
    | st.sampled_from(LINES)
    | st.text(max_size=8),
    max_size=60,
).map("".join)


@given(SOUP.map(str.encode) | st.binary(), st.none() | st.text(), st.none() | st.text())
def test_any_input_gives_clean_lines(html, url, content_type):
    found = extract_page(html, url=url, content_type=content_type)
    for line in found.text.split("\n") if found.text else []:
        assert line and line == " ".join(line.split())
        assert min(line) >= " "


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("<p>One <b>bold</b>er</p><p>Two &amp; three<br>Four</p>", "One bolder\nTwo & three\nFour"),
        ("AT&T said x<y and y > z.\n\nIt&#8217;s plain.", "AT&T said x<y and y > z.\nIt’s plain."),
        ("Norvik <NRV.HE> rose", "Norvik <NRV.HE> rose"),
        ("<img src=a.jpg>Text<script>x()</script><figure>Photo</figure>", "Text"),
        ("<a href=/a>Only a link</a>", "Only a link"),
        ("bell\x07 \ud800", "bell ?"),
        ("", ""),
    ],
    ids=ascii,
)
def test_a_fragment_is_html_or_plain(fragment, text):
    assert fragment_text(fragment) == text


@pytest.mark.parametrize("fetched", ["/amp/news/mill", "/news/mill/amp/", "/news/mill?amp=1"])
def test_an_amp_copy_may_claim_its_own_plain_address(fetched):
    found = read(page(head="<link rel=canonical href=/news/mill>"), url=f"https://example.com{fetched}")
    assert found.canonical == "https://example.com/news/mill"

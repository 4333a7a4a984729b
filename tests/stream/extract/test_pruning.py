from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.extract import extract_page
from stream.extract.pruning import PrunedPage
from tests.support.markup import OTHER, paragraphs, read

TITLE = "Norvik buys a mill in Finland"
DATE = "<meta property=article:published_time content=2026-05-04>"
HEADLINE = f"<h1>{TITLE}</h1>"
LINES = [
    f"Norvik buys pulp for its mill from {n} forests in Finland, as it has for years." for n in range(20)
]
STORY = HEADLINE + paragraphs(LINES)
LINKED = '<script type=application/ld+json>{"datePublished": "2026-05-04"}</script>'


def page(body, head=DATE):
    return f"<head><title>{TITLE}</title>{head}</head><body>{body}"


def test_code_and_menus_are_cut():
    html = b"a<script src=x></script>b<nav><svg><svg></svg></svg><nav></nav></nav>c<style>p{}</style>d"
    assert PrunedPage(html).whole() == b"abcd"


@pytest.mark.parametrize(
    "html",
    [
        b"<nav><h1>Headline</h1></nav>",
        b"<!-- <script> -->text<script></script>",
        b"<nav>never closed<svg/>text</nav-bar>",
        b"</nav>text<nav",
        b"<style><style></style>text",
        b"<style></head><style></style>text",
    ],
)
def test_what_may_hold_text_is_not_cut(html):
    assert PrunedPage(html).whole() == html


PARTS = ["<script>x</script>", "<nav><b>x</b></nav>", "<svg/>", "<p>kept", "<h1>kept</h1>", "</head>", LINKED]


@given(st.lists(st.sampled_from(PARTS)))
def test_all_other_text_and_linked_data_stay(parts):
    html = "".join(parts).encode()
    whole = PrunedPage(html).whole()
    assert (whole.count(b"kept"), whole.count(b"ld+json")) == (html.count(b"kept"), html.count(b"ld+json"))


@pytest.mark.parametrize(
    "body",
    [
        f"<div>cut</div><article>{STORY}<article>teaser</article><aside>cut</aside></article>cut",
        f"<h1>cut</h1><main><article>{HEADLINE}</article>{paragraphs(LINES)}</main>cut",
        f'<div><div>cut</div><div>{STORY}</div><div class=c id="comments">cut</div></div>',
    ],
    ids=["article", "main", "comments"],
)
def test_only_the_part_around_the_headline_is_parsed(body):
    part = PrunedPage(page(body).encode()).around_headline().decode()
    assert HEADLINE in part and paragraphs(LINES) in part and "cut" not in part


@pytest.mark.parametrize(
    "body",
    [
        f"<article>{HEADLINE}{paragraphs(LINES[:15])}<!-- </article> -->{paragraphs(LINES[15:])}</article>",
        f"<article>{HEADLINE}{paragraphs(['By Ann Lee'] * 4)}</article><div>{paragraphs(LINES)}</div>",
        f'{HEADLINE}{paragraphs(["By Ann Lee"] * 4)}<a id="comments">3</a><div>{paragraphs(LINES)}</div>',
        f'{HEADLINE}{paragraphs(LINES[:15])}<h2 id="comments">{LINES[15]}</h2>{paragraphs(LINES[16:])}',
        f"<div>{paragraphs(LINES)}</div><section>{HEADLINE}{paragraphs([OTHER] * 5)}</section>",
        f"<article><h1>Results</h1>{paragraphs([OTHER] * 20)}</article><article>{STORY}</article>",
    ],
    ids=[
        "commented end",
        "byline only",
        "link to comments",
        "a part called comments",
        "headline below",
        "another story first",
    ],
)
def test_a_misleading_part_loses_no_text(body):
    assert read(page(body)).text.splitlines() == LINES


@pytest.mark.parametrize(
    "outside",
    [
        LINKED,
        f"<footer>{LINKED}</footer>",
        f"<!-- {LINKED.replace('2026', '2020')} -->{LINKED}",
        "<time itemprop=datePublished datetime=2026-05-04></time>",
    ],
)
def test_a_date_outside_the_part_is_found(outside):
    found = read(page(f"<article>{STORY}</article>{outside}", head=""))
    assert found.published == datetime(2026, 5, 4, tzinfo=UTC)


@pytest.mark.parametrize("rel", ['"canonical"', "'canonical'", "canonical"])
def test_a_canonical_link_outside_the_part_is_found(rel):
    found = read(page(f'<article>{STORY}</article><link rel={rel} href="/mill-12">'))
    assert found.canonical == "https://www.example.com/mill-12"


def test_a_long_summary_in_the_headlines_element_does_not_hide_the_article():
    summary = f"<article>{HEADLINE}{paragraphs([OTHER * 3] * 4)}</article>"
    assert read(page(f"{summary}<div>{paragraphs(LINES)}</div>")).text.splitlines() == LINES


def test_a_page_may_be_any_kind_of_bytes():
    html = page(STORY).encode()
    assert extract_page(bytearray(html)) == extract_page(html)

import json
from datetime import UTC, datetime

import pytest

from tests.support.markup import LINES, OTHER, page, paragraphs, read

DAY = datetime(2026, 5, 4, tzinfo=UTC)
OLD = "<time itemprop=datePublished datetime=2024-04-18>18 April 2024</time>"


@pytest.mark.parametrize(
    "byline",
    [
        "<p class=byline>By <a href=/ann>Ann Lee</a> | Published May 4th, 2026</p>",
        "<div>Updated 9 May 2026</div><div>4 May 2026</div>",
        "<div>Updated: 9 May 2026. First published: 4 May 2026</div>",
        "<div>May 3, 2026 at 8:00 p.m. ET</div>",
        "<time>4 May 2026</time>",
        "<time class=updated datetime=2026-05-09></time><time datetime=2026-05-04></time>",
        "<time itemprop=datePublished content=2026-05-04>Monday</time>",
        "<meta itemprop=datePublished content=2026-05-04>",
        "<abbr class=published title=2026-05-04>Monday</abbr>",
        f"<p>OSLO, May 4, 2026 /Newswire/ -- {OTHER} {OTHER}</p>",
    ],
)
def test_a_date_is_read_from_a_byline_or_the_usual_markup(byline):
    assert read(page(story=byline + paragraphs(LINES))).published == DAY


@pytest.mark.parametrize(
    "other",
    [
        f"<aside>{OLD}</aside>",
        f"<div class=related-stories>{OLD}</div>",
        f"<ul><li><a href=/b>{OTHER}</a> {OLD}</ul>",
        f"<div><h3><a href=/b>Results</a></h3><div>{OLD}</div></div>",
        f"<div><a href=/b>{OTHER}</a> 18 April 2024</div>",
        "<p>The mill was put up for sale by its owner on 18 April 2024.</p>",
    ],
)
def test_another_storys_date_is_never_taken(other):
    assert read(page(story=other + paragraphs(LINES), after=other)).published is None


def test_linked_data_gives_the_pages_own_date():
    data = {
        "@graph": [{"itemListElement": [{"datePublished": "2024-04-18"}]}, {"datePublished": "2026-05-04"}]
    }
    assert read(page(head=f"<script type=application/ld+json>{json.dumps(data)}</script>")).published == DAY


@pytest.mark.parametrize(("locale", "time"), [("en_IN", "05:30"), ("en_IE", "01:00")])
def test_the_pages_country_settles_an_ambiguous_zone(locale, time):
    head = f"<meta property=og:locale content={locale}><meta name=date content='4 May 2026 {time} IST'>"
    assert read(page(head=head)).published == DAY

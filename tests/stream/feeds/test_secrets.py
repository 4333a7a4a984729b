import random
import string
from unittest.mock import patch

import pytest

from stream.feeds.addresses import article_id
from stream.feeds.http.guard import Access
from stream.feeds.lists import write_opml
from stream.feeds.options import login_in
from stream.feeds.secrets import Secrets, is_opaque
from stream.feeds.subscriptions import Subscriptions
from tests.support.web import Reply, rss

ALPHABETS = {
    "base64url": string.ascii_letters + string.digits + "-_",
    "letters": string.ascii_letters,
    "lower case": string.ascii_lowercase,
    "base32": string.ascii_uppercase + "234567",
    "hexadecimal": "0123456789abcdef",
}


def tokens(alphabet, length, count):
    chance = random.Random(length)
    return ["".join(chance.choices(ALPHABETS[alphabet], k=length)) for _ in range(count)]


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("length", [22, 40])
def test_generated_tokens_are_opaque(alphabet, length):
    assert [token for token in tokens(alphabet, length, 1000) if not is_opaque(token)] == []


def test_words_and_numbers_are_not():
    parts = """technology luxury pharmaceuticals telecommunications wirtschaftsnachrichten gospodarka économie
        businessNews RSSMarketsMain.xml mw_topstories news-releases-list.rss sp500 en-US
        10001147 2026-05-04"""
    assert list(filter(is_opaque, parts.split())) == []


@pytest.mark.parametrize(
    ("feed", "link"),
    [
        ("/feeds/{}/rss", "/members/{}/story"),
        ("/feed-{}.xml", "/story?id=1&u={}"),
        ("/rss?appid={}", "/story?appid={}"),
        ("/rss?k={}", "/r/{}/story"),
        ("/rss?code={}&topic=oil", "/story?id=1&code={}"),
        ("/rss?{}", "/story?{}"),
    ],
)
def test_a_token_is_in_nothing_that_is_shown_and_ids_stay(home, site, feed, link):
    secrets = [
        token for alphabet in ("base64url", "letters", "lower case") for token in tokens(alphabet, 22, 2)
    ]
    for token in secrets:
        page = site.serve(link.format(token), f"<link rel=canonical href='{link.format(token)}'>Key {token}")
        item = {"link": page, "title": f"For {token}", "description": f"Key {token}.", "category": token}
        home.add(site.serve(feed.format(token), rss([item], title=f"Feed {token}")))
    published = home.poll()
    shown = repr(
        [published, [one.listing(0) for one in home.feeds], write_opml(home.feeds, with_secrets=False)]
    )
    assert [token for token in secrets if token in shown] == []
    assert {a.id for a, page in published if page} == {article_id(site.url(link.format(t))) for t in secrets}


def test_a_page_that_outlives_its_feed_is_still_cleared_of_the_token(home, site):
    link = site.serve("/story?token=s3cr3t-value", Reply(status=503))
    home.add(site.serve("/feed?token=s3cr3t-value", rss([{"link": link, "title": "A"}])))
    home.poll()
    with Subscriptions(home.path) as subscriptions:
        subscriptions.remove(home.feed.id)
    site.serve("/story?token=s3cr3t-value", "<p>Your link: /story?token=s3cr3t-value</p>")
    # Without its feed, a private address is no longer trusted.
    with patch("stream.feeds.downloads.Access", lambda _: Access(link)):
        ((_, page),) = home.poll()
    assert b"s3cr3t-value" not in page and b"Your link" in page


@pytest.mark.parametrize(
    ("tail", "shown"),
    [
        ("/rss?api_key=abc&topic=oil", "/rss?api_key=***&topic=oil"),
        ("/rss?u=9f8a7b6c5d4e3f2a1b0c", "/rss?u=***"),
        ("/private/9f8a7b6c5d4e3f2a1b0c/rss", "/private/***/rss"),
        ("/videos.xml?channel_id=UC1a2B3c4D5e6F7g8H", "/videos.xml?channel_id=***"),
        (
            "/2026/top-10-business-stories?keyword=oil&author=ann",
            "/2026/top-10-business-stories?keyword=oil&author=ann",
        ),
    ],
)
def test_only_secrets_are_masked(tail, shown):
    url = f"https://ann:pw@example.com{tail}"
    assert Secrets([url]).masked(url) == f"https://example.com{shown}"


def test_scrubbing_spares_ordinary_words_and_whatever_may_choose_the_article():
    secrets = Secrets(["https://example.com/rss?key=markets&code=7203&org=9f8a7b6c5d4e3f2a1b0c&auth=s3same"])
    assert secrets.scrub("The markets fell 7203 points; s3same") == "The markets fell 7203 points; ***"
    link = "https://example.com/a?code=7203&org=9f8a7b6c5d4e3f2a1b0c"
    assert secrets.unsigned(f"{link}&t=s3same") == link
    assert secrets.shown(link) == "https://example.com/a?code=7203"


def test_a_secret_is_scrubbed_however_it_is_escaped():
    secrets = Secrets(["https://example.com/rss?token=ab/cd+ef=="])
    assert secrets.scrub("/login?next=token%3Dab%2Fcd%2Bef%3D%3D") == "/login?next=***"
    assert Secrets(["https://example.com/?token=s%C3%A9same"]).scrub_page("sésame".encode()) == b"***"


@pytest.mark.parametrize(
    ("tail", "name"),
    [
        ("/rss?q=Airbnb", "Airbnb"),
        ("/rss/search?q=%22JPMorgan%22+when:7d", "JPMorgan"),
        ("/rss?about=ExxonMobil", "ExxonMobil"),
        ("/rss?isin=US0378331005", "US0378331005"),
        ("/airbnb/feed", "airbnb"),
        ("/tag/d4t4-plc/feed", "d4t4-plc"),
        ("/feed/@jdoe1987x", "@jdoe1987x"),
    ],
)
def test_what_a_feed_is_about_stays_in_its_articles(tail, name):
    secrets, link = Secrets([f"https://example.com{tail}"]), f"https://example.com/{name}/results"
    assert (secrets.scrub(f"{name} rose"), secrets.shown(link)) == (f"{name} rose", link)


def test_a_short_token_that_may_be_a_name_still_leaves_its_parameter():
    assert (
        Secrets(["https://example.com/rss?k=Airbnb"])
        .shown("https://example.com/a?k=Airbnb&n=1")
        .endswith("?n=1")
    )


@pytest.mark.parametrize("token", tokens("base64url", 22, 3))
def test_a_token_is_found_under_a_subjects_name_in_another_case_and_in_a_login(token):
    assert Secrets([f"https://example.com/tag/{token}"]).scrub(f"{token} {token.lower()}") == "*** ***"
    login = Secrets(["https://example.com/"], login_in(f"https://ann:{token}@example.com/"))
    assert token not in login.scrub(f"https://ann:{token}@example.com/a.mp3 or {token}")

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from stream.feeds.addresses import article_id, feed_address, host_of, normalise, resolve, unwrap

ARTICLE = "https://example.com/news/caf%C3%A9?id=7&page=2"
words = st.text("abcdefghij0123456789", min_size=1, max_size=6)


@pytest.mark.parametrize(
    "spelling",
    [
        "http://www.EXAMPLE.com:80/news/café/?page=2&id=7",
        "https://reader:pw@example.com./news/caf%c3%a9?id=%37&page=2#comments",
        "https://example.com/a/../news/./café;jsessionid=1A?id=7&page=2&",
        "https://example.com/a/%2E%2E/news/café?id=7&page=2&utm%5Fsource=rss",
        f"{ARTICLE}&utm_source=rss&UTM_Medium=x&fbclid=1&at_campaign=rss&mod=rss_markets#xtor=RSS-1",
        "https://www.google.com/url?rct=j&url=https%3A//example.com/news/caf%25C3%25A9%3Fid%3D7%26page%3D2&ct=ga",
    ],
)
def test_spellings_of_one_address_share_an_id(spelling):
    assert article_id(spelling) == article_id(ARTICLE)


def test_ids_never_change():
    assert normalise(ARTICLE) == "example.com/news/caf%C3%A9?id=7&page=2"
    assert normalise("https://example.com/up-5%-to-9%%20") == "example.com/up-5%-to-9%%20"
    assert normalise("https://example.com/%%34%31") == "example.com/%2541"
    assert article_id(ARTICLE) == "95cdd2aa596ea2b0cbd2cce9a6ac094b"


def test_whatever_may_choose_the_article_is_kept():
    tails = ["/a", "/A", ":81/a", "/a/b", "/a%2Fb", "/a?p=1", "/a?p=2", "/a?ref=1", "/a?ref=2", "/a?source=x"]
    tails += ["/a?cid=9", "/a?1", "/a?p=1&p=2", "/a?p=2&p=1", "/#!/1", "/#!/2", "/a#/1", "/a.html"]
    assert len({article_id(f"http://example.com{tail}") for tail in tails}) == len(tails)


@given(st.lists(words, min_size=1, max_size=3), st.dictionaries(words, words, max_size=3), words)
def test_order_and_tracking_do_not_matter_but_values_do(path, query, extra):
    base, pairs = (
        f"https://example.com/{'/'.join(path)}?",
        [f"q{name}={value}" for name, value in query.items()],
    )
    id = article_id(base + "&".join(pairs))
    assert article_id(base + "&".join([f"utm_term={extra}", *reversed(pairs)])) == id
    assert article_id(base + "&".join([*pairs, f"story={extra}"])) != id


@pytest.mark.parametrize("length", [1, 200])
def test_an_older_google_news_link_is_unwrapped(length):
    target = f"https://example.com/{'a' * length}".encode()
    size = bytes([len(target)]) if len(target) < 128 else bytes([len(target) & 127 | 128, len(target) >> 7])
    token = base64.urlsafe_b64encode(b'\x08\x13"' + size + target + b"\xd2\x01\x00").decode().rstrip("=")
    assert unwrap(f"https://news.google.com/rss/articles/{token}?oc=5") == target.decode()


@pytest.mark.parametrize(
    "typed",
    [
        "example.com/rss",
        "example.com/rss #top",
        "example.com/rss\x1f",
        " <HTTPS://Example.com:443/rss#top> ",
        "feed://example.com/rss",
        "feed:https://example.com/rss",
    ],
)
def test_a_typed_address_is_understood(typed):
    assert feed_address(typed) == "https://example.com/rss"


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "news",
        "file:///tmp/feed",
        "ftp://example.com/a",
        "http://a:port/",
        "http://a%25/",
        "http://é[::1]@",
    ],
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(InputError, match="not a web address"):
        feed_address(typed)


def test_a_host_is_one_unit_whatever_its_port_except_on_loopback():
    assert host_of("http://example.com:81/") == host_of("https://EXAMPLE.com/a")
    assert host_of("http://127.0.0.1:81/") != host_of("http://127.0.0.1:82/")


def test_an_empty_query_hides_no_trailing_space():
    assert feed_address("https://example.com/rss ?") == "https://example.com/rss"
    assert resolve("https://example.com/", "a ?") == "https://example.com/a"

from contextlib import suppress

import pytest
import zstandard
from hypothesis import example, given
from hypothesis import strategies as st

from classifier.errors import InputError
from stream.records.article import MAX_PAGE_BYTES, Article, decode_article, encode_article


@given(st.text(), st.binary())
def test_any_article_and_page_come_back(title, page):
    article = Article(id="a", title=title)
    assert decode_article(encode_article(article, page)) == (article, page)


@pytest.mark.parametrize(
    "value",
    [
        b'{"id": "a", "added_later": 1}\n<p>x</p>',
        b'{"id": "a"}\r\n<p>x</p>',
        b'\xef\xbb\xbf{"id": "a"}\n<p>x</p>',
        b'{"id": "a"}\n' + zstandard.ZstdCompressor(write_content_size=False).compress(b"<p>x</p>"),
    ],
)
def test_another_producer_needs_only_an_id(value):
    assert decode_article(value) == (Article(id="a"), b"<p>x</p>")


@pytest.mark.parametrize("says_size", [True, False])
def test_a_page_that_unpacks_too_far_is_refused(says_size):
    page = zstandard.ZstdCompressor(write_content_size=says_size).compress(bytes(MAX_PAGE_BYTES + 1))
    with pytest.raises(InputError):
        decode_article(b'{"id": "a"}\n' + page)


@pytest.mark.parametrize("says_size", [True, False])
@pytest.mark.parametrize("damage", [lambda frame: frame * 2, lambda frame: frame[:-1]], ids=["two", "cut"])
def test_a_page_is_never_taken_in_part(says_size, damage):
    frame = zstandard.ZstdCompressor(write_content_size=says_size).compress(b"<p>x</p>")
    with pytest.raises(InputError, match="one Zstandard frame"):
        decode_article(b'{"id": "a"}\n' + damage(frame))


@pytest.mark.parametrize("url", ["https://[example.com/a", "https://[1]/a", "https://a\\u2100b/"])
def test_an_address_that_cannot_be_parsed_is_named(url):
    with pytest.raises(InputError, match="`url`"):
        decode_article(b'{"id": "a", "url": "%s"}' % url.encode())


@given(st.binary(), st.integers(0, 250))
@example(b'"x":' + b"[" * 100_000, 1)
def test_damage_is_only_ever_an_input_error(junk, place):
    value = encode_article(Article(id="a"), b"<p>page</p>" * 9)
    with suppress(InputError):
        assert decode_article(value[:place] + junk + value[place + 1 :])[0].id

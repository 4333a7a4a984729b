from stream.feeds.client import Response
from stream.feeds.ledger import Pending
from stream.feeds.pages import land
from stream.records.article import Article


def test_a_page_that_outlives_its_feed_is_still_cleared_of_the_token():
    link = "https://example.com/story?token=s3cr3t-value"
    response = Response(link, 200, {}, b"<p>Your link: /story?token=s3cr3t-value</p>")
    _, page, _ = land(Pending(Article(id="a"), link, 0, None), response)
    assert b"s3cr3t-value" not in page
    assert b"Your link" in page

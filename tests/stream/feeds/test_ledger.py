import pytest

from stream.feeds.identity.memory import Memory
from tests.support.polling import story
from tests.support.web import rss


@pytest.mark.parametrize("pages", ["yes", "no"])
def test_an_article_that_cannot_be_written_stops_no_other_feed_and_is_not_lost(
    home, site, monkeypatch, pages
):
    admit = Memory.admit_article

    def fail_on_one(memory, id, draft, *rest):
        if draft.article.title == "odd":
            raise ValueError("unforeseen")
        return admit(memory, id, draft, *rest)

    names = "first", "odd", "last"
    home.add(*(site.serve(f"/{name}", rss([story(site, name)])) for name in names), pages=pages)
    with monkeypatch.context() as faulty:
        faulty.setattr(Memory, "admit_article", fail_on_one)
        assert home.titles() == ["first", "last"]
    assert home.titles() == ["odd"]

from contextlib import closing
from unittest.mock import patch

import pytest

from stream.feeds.addresses import article_id
from stream.feeds.http.client import Response
from stream.feeds.pages.download import fetch_page
from stream.feeds.pages.fetched import PageReader
from stream.feeds.pages.links import next_page
from stream.records.article import split_pages
from tests.support.polling import page_of, prose
from tests.support.web import Reply, rss

ARTICLE = page_of("Plant closes", prose("The plant", 5))


def published(home, site, link):
    home.add(site.serve("/feed", rss([{"link": link, "title": "Plant closes"}])))
    ((article, page),) = home.poll()
    return article, [part.decode() for part in split_pages(article, page)]


@pytest.mark.parametrize(
    "stub",
    [
        '<meta http-equiv="refresh" content="0;url=/news/a">Redirecting',
        "<META CONTENT=\"2; URL='/news/a'\" HTTP-EQUIV=Refresh><p>One moment, please.",
        Reply(headers={"Refresh": "0; url=/news/a"}),
    ],
)
def test_a_refresh_is_followed_as_a_redirect(home, site, stub):
    target, link = site.serve("/news/a", ARTICLE), site.serve("/go", stub)
    article, pages = published(home, site, link)
    assert (article.id, pages) == (article_id(target), [ARTICLE])
    assert fetch_page(home.settings, link).url == target


def test_a_refresh_is_guarded_as_a_redirect_is(home, site, other_site):
    stub = f'<meta http-equiv="refresh" content="0;url={other_site.serve("/admin", "text")}">'
    assert published(home, site, site.serve("/go", stub))[1] == [""]
    assert other_site.requests == []


def test_a_whole_article_is_kept_whatever_its_refresh_says(home, site):
    page = page_of(
        "Plant closes", prose("The plant", 5), '<meta http-equiv="refresh" content="0;url=/plain">'
    )
    assert published(home, site, site.serve("/a", page))[1] == [page]


@pytest.mark.parametrize(
    ("first", "link", "follows"),
    [
        ("/news/plant", "?page=2", True),
        ("/news/plant/?utm_source=rss", "2/", True),
        ("/news/plant.html", "/news/plant-2.html", True),
        ("/read?story=7", "/read?story=7&amp;page=2", True),
        ("/read?id=7&page=1", "/read?id=7&page=2", True),
        ("/news/plant", "/news/plant/seite-2", True),
        ("/news/1", "/news/2", False),
        ("/news/1", "/news/12", False),
        ("/news/plant", "/news/other?page=2", False),
        ("/news/plant", "https://elsewhere.test/news/plant?page=2", False),
    ],
)
def test_which_links_lead_to_the_second_page(first, link, follows):
    url = f"https://paper.test{first}"
    assert bool(next_page(f'<a rel="next" href="{link}">Next</a>'.encode(), url, url, 2)) == follows


def test_further_pages_are_added_until_they_say_nothing_new(home, site):
    pages = [
        page_of("Plant closes", prose(f"Part {min(n, 3)}"), tail=f'<a href="/a?page={n + 1}">Next</a>')
        for n in (1, 2, 3, 4)
    ]
    for number, page in enumerate(pages[1:], 2):
        site.serve(f"/a?page={number}", page)
    assert published(home, site, site.serve("/a", pages[0]))[1] == pages[:3]


def test_a_further_page_that_is_down_comes_as_a_revision(home, site):
    site.serve("/a/2", Reply(status=503))
    assert len(published(home, site, site.serve("/a", f'{ARTICLE}<a href="/a/2">2</a>'))[1]) == 1
    site.serve("/a/2", page_of("Plant closes", prose("The rest")))
    ((article, page),) = home.poll()
    assert article.version and len(split_pages(article, page)) == 2


def test_a_pdf_is_published_as_it_is(home, site):
    link = site.serve("/a.pdf", "%PDF-1.7 text", headers={"Content-Type": "application/pdf"})
    assert published(home, site, link)[1] == ["%PDF-1.7 text"]


def test_a_page_that_stopped_the_process_is_not_read_again(tmp_path):
    fatal, other = (Response(f"https://paper.test/{name}", 200, {}, ARTICLE.encode()) for name in "ab")

    def die(*_, **__):
        (tmp_path / "left behind").write_bytes((tmp_path / "note").read_bytes())

    with (
        closing(PageReader(tmp_path / "note")) as reader,
        patch("stream.feeds.pages.fetched.extract_page", die),
    ):
        reader.read(fatal)
    with closing(PageReader(tmp_path / "left behind")) as reader:
        assert reader.read(other).title == "Plant closes" and reader.read(fatal) is None
    with closing(PageReader(tmp_path / "note")) as reader:
        assert reader.read(fatal).title == "Plant closes"

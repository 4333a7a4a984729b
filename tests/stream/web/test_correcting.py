"""Corrections, in Chromium."""

import re
import sqlite3
from contextlib import closing

import pytest
from multidict import MultiDict
from playwright.sync_api import expect
from yarl import URL

from stream.archive import archive_path, open_archive
from stream.models.store import ModelStore
from stream.topics import open_topics
from stream.web.console import Console
from stream.web.pages import correcting
from stream.web.visit import Visit
from tests.support.command import sectorwire
from tests.support.console import serving
from tests.support.events import event
from tests.support.kafka import environment, eventually, own_settings
from tests.support.web import Site, rss

FOUR = ["automotive", "automotive.cars", "media", "retail"]


def sectors(page):
    return page.locator("[data-sector] > a")


def press(page, keys):
    with page.expect_navigation():
        page.keyboard.type(keys)


def label(console, id):
    with open_archive(console.settings.home) as archive:
        return (stored := archive.label(id)) and list(stored.sectors)


@pytest.fixture
def queue(console):
    """Fills the review queue, in this order, and empties it afterwards."""
    ids = []

    def fill(**articles):
        ids.extend(articles)
        console.publish(
            *(
                event(id, sectors=own, uncertainty=0.9 - n / 10)
                for n, (id, own) in enumerate(articles.items())
            )
        )

    yield fill
    for id in ids:
        console.json(f"/api/articles/{id}/sectors", "PUT", {"sectors": []})


def test_the_review_queue_works_from_the_keyboard(console, page, queue):
    queue(skipped=[], torn=FOUR[:3], none=["retail"], sure=["retail"])
    page.goto(f"{console.url}/review")
    press(page, "j")
    expect(page.locator("article h1")).to_have_text("Article torn")
    press(page, "1")
    expect(sectors(page)).to_have_text(["Media"])
    press(page, "atelecoms\n")
    page.keyboard.press("Escape")
    for key in "yny":
        press(page, key)
    expect(page.get_by_text("1 article still waiting")).to_be_visible()
    labels = [label(console, id) for id in ("skipped", "torn", "none", "sure")]
    assert labels == [None, ["media", "telecoms"], [], ["retail"]]

    press(page, "u")
    expect(page.locator("article h1")).to_have_text("Article sure")
    assert label(console, "sure") is None


def test_the_queue_goes_on_after_a_skipped_article_is_labelled(console, queue):
    queue(passed=[], following=[])
    skip = console.soup("/review").select_one("[data-key=j]")["href"]
    console.json("/api/articles/passed/sectors", "PUT", {"sectors": ["retail"]})
    assert console.soup(skip).select_one("article h1").text == "Article following"


def test_an_answer_to_an_outdated_page_is_a_conflict(console, page, queue):
    queue(outdated=FOUR)
    page.goto(f"{console.url}/review")
    press(page, "1")
    page.go_back()
    expect(sectors(page)).to_have_count(4)
    press(page, "y")
    expect(page.locator("#unsaved")).to_contain_text("has changed since you opened it")
    expect(sectors(page)).to_have_count(2)
    assert label(console, "outdated") == FOUR[2:]
    page.get_by_role("button", name="Save mine instead").click()
    expect(page.locator("#saved")).to_be_visible()
    assert label(console, "outdated") == FOUR


def test_a_second_reviewer_who_agrees_meets_no_conflict(console):
    console.publish(event("shared", sectors=["retail"]))
    form = {"revision": 0, "sector": "retail", "verdict": "confirm"}
    answers = [console.request("/articles/shared", form=form | own) for own in ({}, {}, {"verdict": "none"})]
    assert [answer.status for answer in answers] == [303, 303, 409]
    assert console.json("/api/articles/shared")["revision"] == 1


@pytest.mark.parametrize(
    ("button", "expected"), [("Remove Banking", ["media"]), ("Confirm", ["banking", "media"])]
)
def test_the_second_half_of_a_double_click_does_nothing(console, page, queue, button, expected):
    first, second = f"first{len(button)}", f"second{len(button)}"
    queue(**{first: ["banking", "media"], second: ["banking", "media"]})
    page.clock.set_fixed_time(1e9)
    page.goto(f"{console.url}/review")
    box = page.get_by_role("button", name=button).bounding_box()
    with page.expect_navigation():
        page.mouse.click(box["x"] + 9, box["y"] + 9)
    # Put the next such button where the first one was.
    target = page.get_by_role("button", name=button.split()[0]).first
    target.evaluate("(b, at) => (b.style.cssText = `position: fixed; left: ${at.x}px; top: ${at.y}px`)", box)
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    page.goto(f"{console.url}/labelled")
    assert (label(console, first), label(console, second)) == (expected, None)


def test_typing_a_second_sector_fires_no_keys(console, page, queue):
    queue(typed=["retail"], bystander=["retail"])
    page.goto(f"{console.url}/review")
    press(page, "atelecoms\n")
    page.keyboard.type("mining")
    expect(page.get_by_label("Add a sector")).to_have_value("mining")
    page.keyboard.press("Escape")
    page.keyboard.type("mining")
    page.reload()
    assert (label(console, "typed"), label(console, "bystander")) == (["retail", "telecoms"], None)


def test_what_is_typed_during_a_save_is_kept(console, page, queue):
    queue(hasty=["retail"])
    page.goto(f"{console.url}/review")
    with closing(sqlite3.connect(archive_path(console.settings.home), timeout=120)) as db:
        db.execute("BEGIN IMMEDIATE")
        page.keyboard.type("atelecoms\nmin")
    expect(sectors(page)).to_have_count(2)
    page.keyboard.type("ing")
    expect(page.get_by_label("Add a sector")).to_have_value("mining")


def test_a_word_that_is_no_sector_gets_choices_beside_the_field(console, page):
    console.publish(event("vague"))
    page.goto(f"{console.url}/articles/vague")
    for word, choice in ("oil", "Oil and gas"), ("banks", "Banking"):
        page.get_by_label("Add a sector").fill(word)
        press(page, "\n")
        expect(page.locator(".suggestions button").first).to_have_text(f"+ {choice}")
    assert label(console, "vague") is None
    page.get_by_role("button", name="+ Banking").click()
    expect(sectors(page)).to_have_text(["Banking"])


def test_corrections_are_undone_listed_and_taken_back(console, page):
    text = "The carmaker will build electric cars and SUVs at its vehicle assembly plant."
    console.publish(
        event("regret", title="Volvo Cars opens a car plant", text=text, sectors=["media", "retail"])
    )
    page.goto(f"{console.url}/articles/regret")
    expect(page.locator(".stages")).to_contain_text("SVM: a classifier")
    for name, left in ("Remove Media", 1), ("Remove Retail", 0), ("Undo", 1):
        with page.expect_navigation():
            page.get_by_role("button", name=name).press("Enter")
        expect(sectors(page)).to_have_count(left)
    assert label(console, "regret") == ["retail"]
    page.goto(f"{console.url}/labelled")
    with page.expect_navigation():
        page.get_by_role("row", name="Volvo Cars opens").get_by_role("button").click()
    assert label(console, "regret") is None
    assert console.sectors("regret") not in ([], ["retail"])


def test_a_correction_that_meets_a_locked_archive_is_not_stored(console, monkeypatch):
    console.publish(event("locked", sectors=["retail"]))
    monkeypatch.setattr("stream.web.console.LOCK_WAIT_SECONDS", 0.1)
    form, path = MultiDict(revision="0", verdict="none"), archive_path(console.settings.home)
    with (
        Console(console.settings) as own,
        own.archive() as archive,
        closing(sqlite3.connect(path, 60)) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        answer = correcting.save(Visit(own, archive, URL("/articles/locked"), "locked", form))
    assert (answer.status, "Not saved" in answer.text, "Try again" in answer.text) == (503, True, True)
    with open_topics(console.settings) as topics, topics.reader([topics.names.labels]) as reader:
        assert b"locked" not in [record.key for record in reader.until_end()]


def test_corrections_take_effect_after_a_rebuild_which_can_be_rolled_back(tmp_path, page):
    news = [
        (
            "Quorvane AB opens second office",
            "Quorvane AB has opened an office in Lund and will hire twenty people there.",
        ),
        (
            "New finance chief at Quorvane AB",
            "Karin Holm joins Quorvane AB in May, replacing a founder who retires.",
        ),
        (
            "Quorvane AB beats its forecast",
            "Revenue at Quorvane AB grew by a fifth last year, and margins widened.",
        ),
        (
            "Quorvane AB settles dispute",
            "A long quarrel between Quorvane AB and a former partner has ended out of court.",
        ),
        (
            "Founders keep control of Quorvane AB",
            "A vote on Friday left the two families with most of Quorvane AB.",
        ),
        (
            "Quorvane AB looks abroad",
            "Quorvane AB wants half of its income to come from outside Sweden by next spring.",
        ),
    ]
    settings = own_settings(tmp_path, rebuild_spacy="none")

    def arrive(articles):
        items = [
            {"link": site.url(f"/{len(text)}-{len(title)}"), "title": title, "description": text}
            for title, text in articles
        ]
        feed = site.serve(f"/feed{len(articles)}", rss(items))
        sectorwire("run", feed, "--once", env=environment(settings))

    def open_article(title):
        page.goto(f"{console.url}/?q=quorvane")
        page.get_by_role("link", name=title).click()
        expect(page.locator("article h1")).to_have_text(title)

    with Site() as site, serving(settings) as console:
        arrive(news[:5])
        for title, _ in news[:5]:
            open_article(title)
            expect(page.locator("[data-sector=chemicals]")).to_have_count(0)
            page.get_by_label("Add a sector").fill("Chemicals")
            page.get_by_role("button", name="Add", exact=True).click()
            expect(page.locator("[data-sector=chemicals]")).to_contain_text("Correction")

        sectorwire("rebuild", env=environment(settings))
        arrive(news[5:])
        open_article(news[5][0])
        expect(page.locator("[data-sector=chemicals]")).to_contain_text("Rote")
        eventually(lambda: "The news, by a rebuild" in console.request("/companies/quorvane").text)
        page.goto(f"{console.url}/status")
        expect(page.locator("#rebuilds summary")).to_contain_text(["Went live"])
        page.locator("#rebuilds summary").click()
        expect(page.locator("#rebuilds dl")).to_contain_text(re.compile(r"Quorvane.*to Chemicals", re.DOTALL))

        store = ModelStore(settings.model_store_url)
        learned = store.pointer().version
        page.get_by_role("button", name="Roll back").click()
        expect(page.locator("[data-model=starter]")).to_contain_text("Live, pinned")
        assert store.pointer().version == "starter"
        page.get_by_label(f"Put {learned} live").click()
        page.get_by_role("button", name="Follow rebuilds again").press("Enter")
        expect(page.locator(f'[data-model="{learned}"] .state')).to_have_text("Live")
        assert (store.pointer().version, store.pointer().pinned) == (learned, False)

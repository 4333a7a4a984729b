"""The console in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from stream.archive import Archive
from tests.support.command import sectorwire
from tests.support.console import serving
from tests.support.events import event
from tests.support.kafka import environment, eventually, own_settings, require
from tests.support.web import Site, rss

PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require(not program and "chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    yield page
    page.close()
    assert not faults


def sectors(page):
    return page.locator("[data-sector] > a")


def test_search_filter_and_read(console, page):
    page.goto(console.url)
    page.keyboard.type("/job\n")
    expect(page.locator(".headline")).to_have_text(["Volvo Cars to cut jobs", "Tesco adds jobs"])
    page.wait_for_load_state()
    page.get_by_label("Sector", exact=True).select_option("automotive")
    page.wait_for_url(f"{console.url}/?q=job&sector=automotive")
    page.locator(".headline").click()
    expect(page.locator(".text mark.company")).to_have_text(["Volvo Cars", "Volvo", "Northvolt"])
    expect(page.locator(".text mark.descriptor")).to_have_text(["Swedish carmaker"])
    expect(page.locator("[data-sector=automotive]")).to_contain_text("0.80")


def test_new_articles_appear_live(console, page):
    page.goto(f"{console.url}/?q=zeppelin")
    console.publish(event("other"), event("live", title="A zeppelin lands"))
    expect(page.locator(".headline")).to_have_text(["A zeppelin lands"])


def test_the_review_queue_works_from_the_keyboard(console, page):
    console.publish(
        event("sure", uncertainty=0.3, sectors=["retail"]),
        event("torn", uncertainty=0.9, sectors=["automotive", "automotive.cars", "media"]),
        event("skipped", uncertainty=1.0),
        event("none", uncertainty=0.5, sectors=["retail"]),
    )

    def press(keys):
        with page.expect_navigation():
            page.keyboard.type(keys)

    page.goto(f"{console.url}/review")
    press("j")
    expect(page.locator("article h1")).to_have_text("Article torn")
    press("1")
    expect(sectors(page)).to_have_text(["Media"])
    press("atelecoms\n")
    for key in "yny":
        press(key)
    expect(page.get_by_text("That was the last one")).to_be_visible()
    with Archive(console.settings.home) as archive:
        labels = {
            id: (label := archive.label(id)) and label.sectors for id in ("skipped", "torn", "none", "sure")
        }
    assert labels == {"skipped": None, "torn": ("media", "telecoms"), "none": (), "sure": ("retail",)}


def test_feeds_are_added_and_removed(console, page):
    with Site() as site:
        page.goto(f"{console.url}/status")
        page.get_by_label("Address").fill(site.serve("/feed?token=hush-hush", rss([], title="Harbour news")))
        page.get_by_role("button", name="Add feed").click()
        expect(page.locator("#feeds .headline")).to_have_text(["Harbour news"])
    assert "hush-hush" not in page.content()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Remove Harbour news").click()
    expect(page.get_by_text("You follow no feeds yet")).to_be_visible()


def test_no_page_is_wider_than_a_phone(console, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for target in (
        "/",
        "/articles/volvo",
        "/companies",
        "/companies/volvo-cars",
        "/sectors/automotive",
        "/status",
    ):
        page.goto(console.url + target)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, target


def test_corrections_take_effect_after_a_rebuild(tmp_path, page):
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
        expect(page.locator("#gate")).to_contain_text("Passed")

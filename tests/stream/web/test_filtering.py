"""Searching and filtering, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.events import event


def control(page, name):
    return page.get_by_label(name, exact=True)


def test_search_filter_and_read(console, page):
    page.goto(console.url)
    page.keyboard.type("/")
    expect(page.locator("#hint")).to_be_visible()
    page.keyboard.type("job\n")
    expect(page.locator(".headline")).to_have_text(["Volvo Cars to cut jobs", "Tesco adds jobs"])
    expect(page.locator("#count")).to_contain_text("2 matches")
    expect(page.locator("mark.match")).to_have_text(["jobs"] * 3)
    page.wait_for_load_state()
    control(page, "Sector").select_option("automotive")
    page.wait_for_url(f"{console.url}/?q=job&sector=automotive")
    page.locator(".headline").click()
    expect(page.locator(".text mark.company")).to_have_text(["Volvo Cars", "Volvo", "Northvolt"])
    expect(page.locator(".text mark.descriptor")).to_have_text(["Swedish carmaker"])
    expect(page.locator("[data-sector=automotive]")).to_contain_text("0.80")


def test_new_articles_appear_live(console, page):
    page.goto(f"{console.url}/?q=zeppelin")
    console.publish(event("other"), event("live", title="A zeppelin lands"))
    expect(page.locator(".headline")).to_have_text(["A zeppelin lands"])


def test_a_choice_replaces_the_last_and_back_shows_what_is_applied(console, page):
    page.goto(f"{console.url}/?q=jobs&sector=automotive")
    control(page, "Sector").select_option("retail")
    page.wait_for_url(f"{console.url}/?q=jobs&sector=retail")
    page.go_back()
    expect(control(page, "Sector")).to_have_value("automotive")
    control(page, "Or another sector").select_option("retail")
    page.wait_for_url(f"{console.url}/?q=jobs&sector=automotive%2Cretail")
    expect(page.locator(".headline")).to_have_count(2)
    control(page, "First of each story").check()
    page.wait_for_url(f"{console.url}/?q=jobs&sector=automotive%2Cretail&first=1")


def test_keys_in_a_menu_or_a_date_wait_for_enter(console, page):
    page.goto(console.url)
    control(page, "From").press_sequentially("0504")
    control(page, "Activity").press_sequentially("lay")
    control(page, "Publisher").press_sequentially("example.com")
    control(page, "From").press("ArrowRight")
    control(page, "From").press("ArrowRight")
    page.keyboard.type("2020")
    control(page, "Activity").press("Enter")
    page.wait_for_url(f"{console.url}/?activity=layoff&publisher=example.com&since=2020-05-04")


def test_the_company_box_completes_any_name_and_replaces_the_last(console, page):
    page.goto(f"{console.url}/?company=tesco")
    for typed, name in (
        ("BA", "Boeing"),
        ("$TSLA", "Tesla"),
        ("Caterpil", "Caterpillar"),
        ("Northv", "Northvolt"),
    ):
        control(page, "Company").fill(typed)
        expect(page.locator("li[role=option]", has_text=name).first).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(f"{console.url}/?company=northvolt")
    expect(control(page, "Company")).to_have_value("Northvolt")


def test_a_second_company_is_offered_with_its_facts_on_their_own_line(console, page):
    page.goto(f"{console.url}/?company=tesco")
    control(page, "Or another firm").fill("Northv")
    expect(page.locator("li[role=option] small").first).to_have_css("display", "block")


def test_a_doubtful_value_keeps_the_other_filters_and_offers_choices(console, page):
    page.goto(f"{console.url}/?q=jobs&sector=retail&company=Tescco")
    expect(control(page, "Sector")).to_have_value("retail")
    assert not page.locator("a[href*='.csv'], tr[data-id], [data-live]").count()
    page.locator(".choices").get_by_role("link", name="Tesco", exact=True).click()
    page.wait_for_url(f"{console.url}/?q=jobs&sector=retail&company=tesco")


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("company=kessaro&role=target&status=possible", ["bid"]),
        ("company=kessaro&role=buyer", []),
        ("company=boeing&activity=acquisition", []),
        ("company=kessaro,northvolt&about=1&first=1", ["volvo", "bid"]),
        ("company=kessaro&company=microsoft&since=1d", ["bid"]),
    ],
)
def test_controls_that_are_left_alone_keep_the_filter(console, page, query, ids):
    page.goto(f"{console.url}/?{query}")
    chips = page.locator(".chosen a").all_inner_texts()
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()
    assert sorted(page.locator(".chosen a").all_inner_texts()) == sorted(chips)
    assert console.ids(page.url.removeprefix(console.url)) == ids


def test_a_phone_gets_narrow_pages_and_the_sectors_before_the_text(console, page):
    page.set_viewport_size({"width": 360, "height": 700})
    sections = "companies companies/kessaro sectors/automotive status watches new-watch briefing labelled"
    for target in "?q=jobs&company=tesco", *sections.split(), "articles/volvo":
        page.goto(f"{console.url}/{target}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, target
    tops = [page.locator(part).bounding_box()["y"] for part in ("article h1", ".correction", ".text")]
    assert tops == sorted(tops)

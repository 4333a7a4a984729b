import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from classifier.results import ActivityTag, Amount
from stream.records.event import FeedRef
from tests.support.console import serving
from tests.support.events import company, event
from tests.support.kafka import own_settings, require

PATIENCE_MS = 120_000
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>\"'&\x0b{{7*7}}"


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def console(tmp_path_factory):
    """Shared by the tests, so each one that changes an article publishes its own."""
    with serving(own_settings(tmp_path_factory.mktemp("console"))) as served:
        volvo = company("Volvo Cars", mentions=["Volvo Cars", "Volvo"], descriptors=["Swedish carmaker"])
        roles = {"buyer": ("microsoft",), "target": ("kessaro",)}
        deal = ActivityTag(
            "acquisition", 0.9, ("microsoft", "kessaro"), "possible", roles, Amount(12 * 10**8, "EUR")
        )
        bid = event(
            "bid", title="Talks over Kessaro", companies=["Microsoft", "Kessaro", "Boeing"], hours_ago=9
        )
        served.publish(
            replace(bid, activities=(deal,)),
            event("tube", title="Creators paid more", companies=[company("YouTube", parent="alphabet")]),
            *(event(f"filler{n}", sectors=["banking"], hours_ago=100 + n) for n in range(60)),
            event(
                "volvo",
                title="Volvo Cars to cut jobs",
                text="The Swedish carmaker Volvo Cars is cutting jobs.\nVolvo blamed Northvolt.",
                sectors=["automotive", "automotive.cars"],
                companies=[volvo, "Northvolt"],
                activities=["layoff"],
                countries=("SE",),
                feed=FeedRef("motor", "Motor news"),
            ),
            event("tesco", title="Tesco adds jobs", sectors=["retail"], companies=["Tesco"], hours_ago=50),
            event(
                f"odd/{MARKUP}?#%",
                title=f"=Markup {MARKUP}",
                text=MARKUP,
                url="javascript:alert(1)",
                publisher=MARKUP,
                feed=FeedRef(MARKUP, MARKUP),
                sectors=[MARKUP],
                companies=[company(MARKUP, descriptors=[MARKUP])],
                activities=[MARKUP],
                countries=(MARKUP,),
                language=MARKUP,
            ),
        )
        yield served


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require(not program and "chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(ignore_https_errors=True), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    page.close()
    assert not faults

import pytest

from stream.records.event import FeedRef
from tests.support.console import serving
from tests.support.events import company, event
from tests.support.kafka import own_settings

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>\"'&\x0b{{7*7}}"


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def console(tmp_path_factory):
    """Shared by the tests, so each one that changes an article publishes its own."""
    with serving(own_settings(tmp_path_factory.mktemp("console"))) as served:
        volvo = company("Volvo Cars", mentions=["Volvo Cars", "Volvo"], descriptors=["Swedish carmaker"])
        served.publish(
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

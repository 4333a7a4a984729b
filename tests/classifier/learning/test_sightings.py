import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.learning.observing.sightings import sightings
from classifier.starter.cache import starter_model


@pytest.fixture(scope="module")
def reader():
    return starter_model().reader()


@pytest.mark.parametrize(
    ("title", "text", "names"),
    [
        ("Zorvex looks east", "Zorvex has begun talks in Asia.", ["Zorvex"]),
        ("Kestrel Vale Looks To The East", "Kestrel Vale has begun talks.", ["Kestrel Vale"]),
        ("", "Brix-Olander said that talks had begun.", ["Brix-Olander"]),
        ("Zorvex looks east", "", ["Zorvex"]),
        ("Quillon backs plan", "Jane Quillon backed the plan. Quillon said it was sound.", []),
        ("Plan backed", "Kemi Quillon backed the plan. Quillon said it was sound.", []),
        ("Ofzap raises cap", "The regulator Ofzap has raised the cap.", []),
        ("Ofzap fines firms", "Ofzap's bosses said so. The regulator, Ofzap, announced the fines.", []),
        ("Ozec cuts output", "Ozec has cut output, and Ozec members will meet again.", []),
        ("Ozec cuts output", "Ozec has cut output, as a report by the Ozec oil cartel shows.", []),
        ("Zata sees losses", "The Zinc Air Transport Association (Zata) said so. Zata expects more.", []),
        ("Zorvex grows", "Zorvex, the state-owned company, has grown.", ["Zorvex"]),
        ("Ozec cuts output", "The oil cartel Ozec has cut output.", []),
        ("Norl crude falls", "Norl crude fell again. Traders sold Norl crude all day.", []),
        ("ZVs lose grant", "Buyers of zinc vehicles (ZVs) will pay more, as ZVs lose their grant.", []),
        ("Zorvik plant saved", "Workers at the Zorvik plant cheered, and the Zorvik factory stays open.", []),
        ("Zorvex Steel grows", "Zorvex Steel announced a deal with Tata Steel.", ["Zorvex Steel"]),
        ("Ex-Tesco boss joins rival", "", ["Tesco"]),
        ("Floods in Zorvik", "Homes in Zorvik are under water, as floods spread.", []),
        (
            "Petrovane sells North Sea oilfields",
            "Petrovane sells North Sea oilfields, it said.",
            ["Petrovane"],
        ),
    ],
)
def test_the_subjects_that_labels_could_confirm(reader, title, text, names):
    assert [s.spelling for s in sightings(reader.read(title, text)) if s.subject and not s.doubted] == names


@given(
    st.lists(
        st.sampled_from(["Zorvex", "Vale", "Ltd", "the", ",", "-", "&", "(", ".", "\n", "who", "carmaker"])
    )
)
def test_any_text_gives_distinct_sightings(reader, tokens):
    keys = [
        sighting.company for sighting in sightings(reader.read(" ".join(tokens[:3]), " ".join(tokens[3:])))
    ]
    assert len(keys) == len(set(keys))

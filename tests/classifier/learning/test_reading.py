"""What is taken from an article, and from the operator's table."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from classifier.learning.evidence import sightings
from classifier.learning.listings import overrule, read_companies
from classifier.reading import Reader
from classifier.starter.cache import starter_model


@pytest.fixture(scope="module")
def model():
    return starter_model()


@pytest.fixture(scope="module")
def reader(model):
    return Reader(model.knowledge)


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


def test_rows_add_and_overrule(model, tmp_path):
    path = tmp_path / "companies.csv"
    path.write_text(
        "Our companies\n\nID\tCompany Name\tAliases\tSectors\tTicker\tLEI\n"
        "c1\tPfizer Inc.\tBig Blue Pill\t\t\tL1\n"
        "c2\tQuillon Holdings plc\tQuillon, Inc.; Total\tOil and gas, RETAIL\txlon:qll\t\n"
        "\tShell\t\tnone\t\t\n"
    )
    knowledge, given = overrule(
        model.knowledge, read_companies(path, model.taxonomy), model.taxonomy, True, ()
    )
    pfizer, quillon = knowledge.find("Big Blue Pill"), knowledge.find("Quillon Holdings")
    assert (pfizer.id, pfizer.sectors) == ("pfizer", model.knowledge.by_id["pfizer"].sectors)
    assert pfizer.identifiers.items() >= {"operator": "c1", "lei": "L1"}.items()
    assert (quillon.id, quillon.tickers[0].symbol, quillon.tickers[0].mic) == ("c2", "QLL", "XLON")
    assert knowledge.find("Total") == knowledge.find("Quillon, Inc.") == quillon
    assert given == {"c2": {"oil-gas": 1.0, "retail": 1.0}, model.knowledge.find("Shell").id: {}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            "name,sector\nAcme,retail\nBolt,bankng\n",
            "line 3: there is no sector 'bankng'; did you mean banking",
        ),
        ("name,sector\n,retail\n", "line 2: the company has no name"),
        ("name\n& plc\n", "line 2: the company has no name"),
        ("name,ticker\nAcme,XLON:\n", "line 2: write the ticker 'XLON:' as"),
        ("name,identifiers\nAcme,=12\n", "line 2: write the identifier '=12' as"),
        ("name\nAcme\0\n", "line 2: a cell holds the control character"),
        ("Acme,retail\n", "needs a header row"),
    ],
)
def test_a_bad_table_names_the_line(model, tmp_path, content, cause):
    (path := tmp_path / "companies.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_companies(path, model.taxonomy)

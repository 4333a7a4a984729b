import pytest

from classifier.errors import InputError
from classifier.learning.company_table.applying import apply_rows
from classifier.learning.company_table.reading import read_companies
from classifier.starter.cache import starter_model


@pytest.fixture(scope="module")
def model():
    return starter_model()


def test_rows_add_and_overrule(model, tmp_path):
    path = tmp_path / "companies.csv"
    path.write_text(
        "Our companies\n\nID\tCompany Name\tAliases\tSectors\tTicker\tLEI\n"
        "c1\tPfizer Inc.\tBig Blue Pill\t\t\tL1\n"
        "c2\tQuillon Holdings plc\tQuillon, Inc.; Total\tOil and gas, RETAIL\txlon:qll\t\n"
        "\tShell\t\tnone\t\t\n"
    )
    knowledge, given = apply_rows(model.knowledge, read_companies(path, model.taxonomy), ())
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

from pathlib import Path

import pytest

from classifier.errors import InputError
from classifier.starter.cache import starter_model
from stream.watches import portfolio
from stream.watches.portfolio import read_portfolio

#: Invented holdings, in the layouts that brokers export.
EXPORTS = Path(__file__).with_name("portfolios")


@pytest.fixture(scope="module")
def knowledge():
    return starter_model().knowledge


def outcomes(text, knowledge):
    return " ".join(row.company or row.outcome for row in read_portfolio(text, "sheet.csv", knowledge).rows)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("descriptions", "skipped alphabet berkshire-hathaway boeing amazon novo-nordisk" + " skipped" * 5),
        ("instruments", "infosys hdfc-bank skipped unmatched"),
        ("notes", "microsoft tesco skipped skipped"),
        ("products", "skipped siemens nvidia sony skipped"),
        ("sections", "microsoft skipped skipped"),
        ("security_types", "coca-cola berkshire-hathaway tsmc invesco skipped skipped skipped"),
        ("share_classes", "tesco bae-systems lloyds-banking-group skipped quillon-oak skipped skipped"),
        ("trades_below", "skipped apple skipped skipped"),
    ],
)
def test_a_brokers_export_gives_its_companies_and_no_fund_or_cash(knowledge, layout, expected):
    text = (EXPORTS / f"{layout}.csv").read_text(encoding="utf-8")
    for saved in text, text.replace("\n", "\r"), text.replace("in May", "in\xa0May"):
        assert outcomes(saved, knowledge) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Vinos del Quillon\nBrindle Common Goods\nQOAK", "vinos-del-quillon brindle-common-goods qoak"),
        ("Invesco Mortgage Capital\nTotal", "invesco-mortgage-capital skipped"),
        ("Issuer,Asset class\nTesco,Corporate bond\nBrindle Oak,Corporate bond", "tesco brindle-oak"),
        ("Investment,Holding,Portfolio\nTESCO ORD 6 1/3P,100,ISA", "tesco"),
        ('Holding,Investment\nTesco,"5,000"\nBrindle Oak,£200', "tesco brindle-oak"),
        ("Name\nACC Ltd\nFD Tech plc", "acc fd-tech"),
    ],
)
def test_a_company_is_not_taken_for_a_security(knowledge, text, expected):
    assert outcomes(text, knowledge) == expected


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("TCEHY,TENCENT HLDGS LTD UNSPON ADR", "tencent"),
        ("BAYRY,BAYER AG SPONS ADR", "bayer"),
        ("RHHBY,ROCHE HLDG LTD SPONSORED ADR", "roche"),
        ("TSCDY,TESCO PLC FSPONSORED ADR", "tesco"),
        ("NSRGY,NESTLE S A FSPONSORED ADR 1 ADR REPS 1 ORD SHS", "nestle"),
        ("ADDYY,Adidas AG-Unsp ADR", "adidas"),
        ("TKOMY,TOKIO MARINE HLDGS INC F", "tokio-marine"),
        ("XXXXY,TAIWAN SEMICONDUCTOR MFG CO", "tsmc"),
        ("BAC,BANK AMER CORP", "bank-of-america"),
        ("LRLCY,L OREAL CO ADR", "loreal"),
        (",AMERICAN EXP LTD", "american-exp"),
        ("QOAKY,QUILLON OAK HLDGS LTD SPONS ADR", "quillon-oak-holdings"),
        ("SQOKY,SIEMENS QUILLON AG UNSPON ADR", "siemens-quillon"),
    ],
)
def test_a_brokers_description_gives_its_company(knowledge, row, expected):
    assert outcomes(f"Symbol,Description\n{row}", knowledge) == expected


@pytest.mark.parametrize(
    "note", ["5% of the whole since 2020", "Call to review in Q3", "pension fund", "HOLD", "STRONG BUY"]
)
def test_a_note_beside_a_symbol_does_not_take_its_place(knowledge, note):
    assert outcomes(f"Symbol,Description\nAAPL,{note}\nMSFT,{note}", knowledge) == "apple microsoft"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name\n", "has no rows"),
        ("Tesco\n" * 4, "has over 3 rows"),
        ("VOO\nZZZZ.L", "Line 1 has VOO: a fund"),
    ],
)
def test_a_portfolio_that_cannot_be_followed_says_why(knowledge, monkeypatch, text, cause):
    monkeypatch.setattr(portfolio, "MOST_ROWS", 3)
    with pytest.raises(InputError, match=cause):
        read_portfolio(text, "sheet.csv", knowledge)

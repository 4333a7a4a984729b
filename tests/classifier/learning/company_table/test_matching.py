import pytest

from classifier.knowledge import Company, Knowledge, Lexicon
from classifier.learning.company_table.applying import apply_rows
from classifier.learning.company_table.matching import match_rows
from classifier.learning.company_table.reading import parse_companies
from classifier.results import Ticker


def listed(id, name, ticker, **fields):
    mic, _, symbol = ticker.partition(":")
    return Company(id, name, tickers=(Ticker(symbol, mic),), **{"prominent": True} | fields)


KNOWLEDGE = Knowledge.compile(
    [
        listed("tesco", "Tesco", "XLON:TSCO", identifiers={"isin": "GB00BLGZ9862"}, brands=("Clubcard",)),
        listed("tractor-supply", "Tractor Supply", "XNAS:TSCO"),
        listed("orsted", "Ørsted", "XCSE:ORSTED"),
        listed("bmw", "BMW", "XETR:BMW"),
        listed("boeing", "Boeing", "XNYS:BA"),
        listed("berkshire", "Berkshire Hathaway", "XNYS:BRK.B"),
        listed("caterpillar", "Caterpillar", "XNYS:CAT"),
        listed("catapult", "Catapult Group", "XASX:CAT", prominent=False, country="AU"),
        Company("british-airways", "British Airways", ("BA",), prominent=True),
        Company("booker", "Booker", parent="tesco"),
        Company("makro", "Makro", parent="booker"),
    ],
    Lexicon(),
    {},
)


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("tesco", "tesco"),
        ("TESCO PLC", "tesco"),
        ("Clubcard", "tesco"),
        ("gb00blgz9862", "tesco"),
        ("TSCO", "tesco tractor-supply"),
        ("TSCO.L", "tesco"),
        ("lon:tsco", "tesco"),
        ("TSCO LN Equity", "tesco"),
        ("NASDAQ: TSCO", "tractor-supply"),
        ("BA", "british-airways boeing"),
        ("$BA", "boeing"),
        ("BRK-B", "berkshire"),
        ("Berkshire Hathaway Inc. Class B", "berkshire"),
        ("Orsted A/S", "orsted"),
        ("ORSTED A/S-B", "orsted"),
        ("Boeing Co/The", "boeing"),
        ("BMW AG-Pref", "bmw"),
        ("Tesco plc-Spon ADR", "tesco"),
        ("BRKB US", "berkshire"),
        ("BMW Group", "bmw"),
        ("Catapult", "catapult"),
        ("Tescco", ""),
        ("", ""),
    ],
)
def test_a_company_is_found_by_whatever_people_type(typed, ids):
    assert [company.id for company in KNOWLEDGE.candidates(typed)] == ids.split()


def test_near_misses_starts_and_subsidiaries():
    assert [company.id for company in KNOWLEDGE.suggestions("Tescco")] == ["tesco"]
    assert [company.id for company in KNOWLEDGE.completions("cat")] == ["caterpillar", "catapult"]
    assert [company.id for company in KNOWLEDGE.subsidiaries("tesco")] == ["booker", "makro"]


def matched(text):
    matches = match_rows(parse_companies(text, "portfolio", None), KNOWLEDGE)
    return [(match.line, match.outcome, match.id) for match in matches]


def test_a_plain_list_may_mix_names_tickers_and_isins():
    assert matched(
        "Orsted A/S\nTSCO\n# A note\nGB00BLGZ9862\nCAT\nQuillon, Inc.\nZZZZ.L\nUS0000000002\n"
    ) == [
        (1, "known", "orsted"),
        (2, "ambiguous", None),
        (4, "known", "tesco"),
        (5, "known", "caterpillar"),
        (6, "new", "quillon"),
        (7, "unmatched", None),
        (8, "unmatched", None),
    ]


def test_other_columns_settle_a_shared_ticker_and_a_reused_one_takes_no_row():
    table = "Symbol;Exchange;Security Name;Sector\nTSCO;LSE;;Staples\nTSCO;;Tractor Co;\nCAT;ASX;Quillon;\n"
    assert matched(table) == [(2, "known", "tesco"), (3, "known", "tractor-supply"), (4, "new", "quillon")]


def test_a_row_of_codes_adds_no_spelling_and_own_ids_and_parents_are_kept():
    table = "id,name,parent\n,$BA,\nc7,Orsted A/S,\nc8,Quillon Ltd,Tesco PLC\n"
    knowledge, _ = apply_rows(KNOWLEDGE, parse_companies(table, "", None), ())
    assert knowledge.by_id["boeing"].aliases == ()
    assert len(knowledge.companies) == len(KNOWLEDGE.companies) + 1
    assert (knowledge.find("c7").id, knowledge.find("Quillon").parent) == ("orsted", "tesco")


def test_a_spreadsheets_units_cash_and_sums_are_no_companies():
    table = "Name;Ticker;Weight\n;;%\nTesco;;60\nCash;;40\nTotal;;100\n;;100\n"
    assert matched(table) == [(3, "known", "tesco")]


def test_headings_and_footnotes_do_not_become_companies():
    rows = matched("Name\nHealth Care\nUSD\nSource: our broker\nHealth Care Ltd\n")
    assert [outcome for _, outcome, _ in rows] == ["unmatched", "unmatched", "unmatched", "new"]


def test_the_report_says_when_a_ticker_is_another_companys():
    (match,) = match_rows(parse_companies("name,ticker\nTesco,CAT.N\n", "", None), KNOWLEDGE)
    assert match.describe() == "Tesco (tesco, XLON:TSCO), by name; not Caterpillar (caterpillar, XNYS:CAT)"

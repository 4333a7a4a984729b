import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.english.legal_forms import without_legal_form
from classifier.results import Ticker
from classifier.tagger import Item


def ids(tagger, title, text=""):
    return sorted(company.id for company in tagger.tag(title, text).companies)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Amazon to cut 14,000 jobs", "amazon"),
        ("Ford India sales down 18 per cent", "ford"),
        ("GM confirms $157M investment", "general-motors"),
        ("Apple delays its folding phone", "apple"),
        ("Target Raises Wages At Its Stores", "target"),
        ("UPDATE 2-Velmora swings to Q3 loss, shares drop", "velmora"),
        ("Quillon Harbor to acquire Zentara for $2bn", "quillon-harbor zentara"),
        ("Recruiter Hartsome Staffing warns on profit", "hartsome-staffing"),
        ("Fed leaves rates unchanged", ""),
        ("Labour promises to cut bills by Christmas", ""),
        ("Trump threatens new US steel tariffs", ""),
        ("Millions could lose Snap benefits next month", ""),
    ],
)
def test_a_bare_headline_gives_its_companies_and_no_others(tagger, title, expected):
    assert ids(tagger, title) == expected.split()


def test_a_plain_name_stays_with_the_parent_beside_its_subsidiary(tagger):
    text = "Amazon Web Services had an outage on Monday. Amazon said that it was sorry. Amazon shares fell."
    found = {company.id: company for company in tagger.tag("", text).companies}
    assert found["amazon"].mentions == ("Amazon",)
    assert (found["amazon-web-services"].mentions, found["amazon-web-services"].parent) == (
        ("Amazon Web Services",),
        "amazon",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Apollo Tyres will build a plant. Apollo said that it would open in May.", "apollo-tyres"),
        ("The Co-op will open 50 shops, and staff at the Co-op will get a rise.", "co-op"),
        ("Goldman Sachs & Co. LLC is advising the board.", "goldman-sachs"),
        ("Prices fell.Tesco and Aldi,Lidl said so, as did Matt Ferrari.", "aldi lidl tesco"),
        ("Orsted A/S has sold a wind farm.", "orsted"),
        ("The bowler Pat Cummins took six wickets in Stoke-on-Trent.", ""),
        ("The Institute for Safe Streets (ISS) has a new report. ISS said that deaths rose.", ""),
    ],
)
def test_a_name_is_linked_to_the_right_company(tagger, text, expected):
    assert ids(tagger, "", text) == expected.split()


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Germany's Merck raises its forecast", "merck-kgaa"),
        ("Merck, the German science and technology group, raises its forecast", "merck-kgaa"),
        ("US drugmaker Merck raises its forecast", "merck"),
        ("South African retailer Woolworths says food sales rose", "woolworths-holdings"),
        ("US insurer Prudential posts higher profit", "prudential-financial"),
        ("India's Apollo to build a plant", "apollo"),
        ("Japan's Apple stores reopen", "apple"),
    ],
)
def test_a_stated_country_chooses_among_namesakes(tagger, title, expected):
    assert ids(tagger, title) == [expected]


def test_a_programmes_name_gives_no_other_company(tagger):
    assert "news-corp" not in ids(tagger, "", "The minister told Channel 4 News that she would stay.")


@pytest.mark.parametrize(
    "form",
    [", Inc.", " Co., Ltd.", " (Pty) Ltd", " GmbH & Co. KG", " A/S", " AB (publ)", " S.A. de C.V.",
     " Sdn Bhd", " Private Limited", " S.p.A.", " Sp. z o.o.", " (UK) Limited", ", L.P."],
)  # fmt: skip
def test_a_legal_form_is_part_of_the_mention_and_not_of_the_name(tagger, form):
    (company,) = tagger.tag("", f"The order was placed with Velmora Cells{form} last week.").companies
    assert (company.name, company.mentions) == ("Velmora Cells", (f"Velmora Cells{form}".rstrip("."),))
    assert without_legal_form(f"Velmora Cells{form}") == "Velmora Cells"


@pytest.mark.parametrize(
    ("stated", "tickers"),
    [
        (" Inc. (NASDAQ: HLVA)", "XNAS:HLVA"),
        (", Inc., (Nasdaq:HLVA)", "XNAS:HLVA"),
        (' Corp. ("Helvara" or the "Company") (TSX-V: HLV) (OTCQB: HLVAF)', "XTSX:HLV OTCM:HLVAF"),
        (" Ltd (ASX: HLV; NYSE American: HLVA)", "XASX:HLV XASE:HLVA"),
        ("® [NYSE: HLV.B]", "XNYS:HLV.B"),
        (" (NYSE, TSX: HLV)", "XTSE:HLV XNYS:HLV"),
        (" AB (publ) (Nasdaq Stockholm: HLVA)", "XSTO:HLVA"),
        (" Inc. (NASDAQ: HLVA, HLVAW)", "XNAS:HLVA XNAS:HLVAW"),
        (" Inc. (Nasdaq Global Select Market: “HLVA”)", "XNAS:HLVA"),
        (" Inc. (Nasdaq - HLVA)", "XNAS:HLVA"),
        (" Inc. (NYSE HLV)", "XNYS:HLV"),
        (" Corp. II (TSX.V: HLV)", "XTSX:HLV"),
        (" SE (Frankfurt Stock Exchange: HLV)", "XFRA:HLV"),
        (" (Euronext Paris: FR0012345678 - HLVA)", "XPAR:HLVA"),
        (" Limited (stock code: 9357.HK)", "XHKG:9357"),
        (" plc (LSE:HLV.L)", "XLON:HLV"),
        (" Ltd (ASX Code: HLV)", "XASX:HLV"),
        (" Ltd (London, UK)", ""),
        (" plc (HLVA.L)", "XLON:HLVA"),
        (", a clinical-stage company (NASDAQ: HLVA),", "XNAS:HLVA"),
    ],
)
def test_a_stated_ticker_reaches_its_company(tagger, stated, tickers):
    (company,) = tagger.tag("", f"Helvara Therapeutics{stated} today announced its results.").companies
    assert [f"{ticker.mic}:{ticker.symbol}" for ticker in company.tickers] == tickers.split()


def test_a_legal_form_may_stand_before_the_name(tagger):
    assert [company.id for company in tagger.tag("PJSC Gazprom cuts output").companies] == ["gazprom"]


def test_a_nationality_is_no_company(tagger):
    text = "German publisher Axel Springer and Korean electronics group Samsung announced a partnership."
    assert {company.mentions[0] for company in tagger.tag("", text).companies} == {"Axel Springer", "Samsung"}


def test_a_currency_is_no_company(tagger):
    tagging = tagger.tag("BRIEF-Halvorsen ASA Q2 EBITDA Rises To NOK 45 Mln")
    assert [company.name for company in tagging.companies] == ["Halvorsen"]


def test_a_stated_ticker_wins_over_the_name(tagger):
    (company,) = tagger.tag("", "Woolworths (JSE: WHL) said that food sales rose.").companies
    assert (company.id, company.tickers) == ("woolworths-holdings", (Ticker("WHL", "XJSE"),))
    (company,) = tagger.tag("", "Gap Ltd (ASX: GQP) has found copper.").companies
    assert (company.known, company.tickers) == (False, (Ticker("GQP", "XASX"),))


def test_a_second_listing_keeps_the_link(tagger):
    (company,) = tagger.tag("", "Tesco PLC (OTC: TSCDY) said that sales rose.").companies
    assert (company.id, [ticker.symbol for ticker in company.tickers]) == ("tesco", ["TSCDY", "TSCO"])


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Über Kraft und Boden spricht die Lufthansa mit der Firma Velmora GmbH.", "lufthansa velmora"),
        ("fr", "Le groupe Renault va supprimer des postes, selon Jean Martin.", "renault"),
        ("de", "Der Autozulieferer Brenntal beliefert Facebooks Rechenzentren.", "brenntal meta"),
        ("de", "Nach der Fusion mit Velmora kauft man bei Quarn Petroleum.", "quarn-petroleum velmora"),
        ("de", "Weil das Unternehmen Mitarbeiter entlässt, hat der Autobauer Probleme.", ""),
        ("fr", "Le bénéfice d'Airbus recule, et celui de L'Oréal progresse.", "airbus loreal"),
        ("fr", "La société Valmeire ferme une usine.", "valmeire"),
        ("es", "La empresa Solmarca entra en concurso.", "solmarca"),
        ("es", "Ayer quebró Solmarca S.L. en Sevilla.", "solmarca"),
        ("de", "Bauer Huber und seine Tochter Mia, sieben, sehen, wie der Stromversorger Geld spart.", ""),
        ("es", "Iberdrola y Apple firman un acuerdo en Madrid.", "apple iberdrola"),
    ],
)
def test_other_languages_give_their_companies(tagger, language, text, expected):
    (tagging,) = tagger.tag_many([Item("", text, language)])
    assert sorted(company.id for company in tagging.companies) == expected.split()


_PIECES = [
    *"()[],.:-/&\n",
    "NYSE",
    '"',
    "HLV",
    "Ltd",
    "GmbH",
    "Gruppe",
    "A",
    "S",
    "Tesco",
    "Velmora",
    "the",
    "’s",
    "AB.L",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=8), st.lists(st.sampled_from(_PIECES), max_size=24))
def test_mentions_lie_in_the_text_and_never_overlap(reader, title, text):
    for read in (reader.read, reader.read_foreign):
        reading = read(" ".join(title), " ".join(text))
        spans = sorted(
            (m.start, m.name_end, m.end) for company in reading.companies for m in company.mentions
        )
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)
        assert all(
            0 <= start < name_end and "¶" not in reading.words.tokens[start:end]
            for start, name_end, end in spans
        )


@pytest.fixture(scope="module")
def reader(tagger):
    return tagger.model.reader()

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.activities.figures import deal_sum, jobs_cut
from classifier.results import Amount


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("for €1.2bn", 1.2e9, "EUR"),
        ("a $305M deal", 305e6, "USD"),
        ("worth Rs 227 crore", 227e7, "INR"),
        ("a Rs.1,400-cr order", 14e9, "INR"),
        ("Rs 1.2 lakh crore", 1.2e12, "INR"),
        ("for 205 mln euros", 205e6, "EUR"),
        ("for 205 mln stg", 205e6, "GBP"),
        ("a C$770 mln order", 770e6, "CAD"),
        ("US$4 billion (HK$31 billion)", 4e9, "USD"),
        ("SEK 450 million", 450e6, "SEK"),
        ("EUR1,5bn", 1.5e9, "EUR"),
        ("3.1 billion Swiss francs", 3.1e9, "CHF"),
        ("fined £450,000.", 450e3, "GBP"),
        ("for half a billion euros", 5e8, "EUR"),
        ("Two Billion Dollars", 2e9, "USD"),
        ("for 500m€", 5e8, "EUR"),
        ("€ 1 200 million", 1.2e9, "EUR"),
        ("CHF 2'500'000", 2.5e6, "CHF"),
        ("$3\xa0billion", 3e9, "USD"),
        ("1,2 Mrd. euros", 1.2e9, "EUR"),
        ("AUD$400m", 4e8, "AUD"),
        ("CAD $40 million", 4e7, "CAD"),
        ("Cdn$2.3 billion", 2.3e9, "CAD"),
        ("fined R1.2bn", 1.2e9, "ZAR"),
        ("$40-50 million", 40e6, "USD"),
        ("at $18.50 a share, or $2 billion", 2e9, "USD"),
        ("a firm with sales of $9bn, for $1bn", 1e9, "USD"),
    ],
)
def test_sums_are_read_as_publishers_write_them(text, value, currency):
    assert deal_sum(text, valuations=True) == Amount(value, currency)


@pytest.mark.parametrize(
    "text",
    [
        "1.2 mln cars",
        "5 million pounds of beef",
        "Rs 1,450 per share",
        "in 2019 won a prize",
        "try 5000",
        "the R1200",
    ],
)
def test_other_figures_are_no_sum(text):
    assert deal_sum(text, valuations=True) is None


def test_a_valuation_is_not_the_money_raised():
    assert deal_sum("Valued at $4B, Acme raises $90M", valuations=False) == Amount(90e6, "USD")


@pytest.mark.parametrize(
    ("text", "jobs"),
    [
        ("to cut 2,400 jobs", 2400),
        ("cuts two thousand jobs", 2000),
        ("axes 14K corporate roles", 14000),
        ("to cut 500 of its 9,000 staff", 500),
        ("cuts 10% of its 9,000 employees", None),
        ("closes 30 stores and cuts jobs", None),
        ("closes a plant, laying off 210", 210),
        ("saves $300 million as jobs go", None),
        ("in 2025 job cuts rose", None),
    ],
)
def test_the_number_of_jobs_is_those_cut(text, jobs):
    assert jobs_cut(text) == jobs


@given(st.text("0123456789,. $€-kmbncrRsKſ") | st.text())
def test_any_text_gives_a_sum_that_an_event_can_hold(text):
    amount = deal_sum(text, valuations=True)
    assert amount is None or 0 < amount.value < 2**63
    assert jobs_cut(text) != 0

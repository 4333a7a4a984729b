import pytest

from classifier.activity_types import ACTIVITY_TYPES
from classifier.results import ActivityTag, Amount, CompanyTag
from stream.records.statement import money, statement

COMPANIES = [CompanyTag(name.lower(), name, False, (name,), (), 0.5, (), {}) for name in ("Ada", "Bo", "Cy")]


def worded(type, status="announced", amount=None, jobs=None, **roles):
    ids = tuple(id for ids in roles.values() for id in ids)
    return str(statement(ActivityTag(type, 0.9, ids, status, roles, amount, jobs), COMPANIES))


def test_it_says_who_what_whom_and_how_much():
    deal = {"buyer": ["ada"], "target": ["bo"]}
    assert worded("acquisition", amount=Amount(1_200_000_000, "EUR"), **deal) == "Ada buys Bo (€1.2bn)"
    assert worded("acquisition", "possible", seller=["cy"], **deal) == "Ada may buy Bo from Cy"
    assert worded("acquisition", "abandoned", target=["bo"]) == "Bo will not be bought"
    assert worded("merger", subject=["ada", "bo", "cy"]) == "Ada, Bo and Cy merge"
    assert worded("layoff", jobs=2400, subject=["ada"]) == "Ada cuts 2,400 jobs"
    assert (
        worded("investment", amount=Amount(6 * 10**9, "USD"), subject=["ada"]) == "Ada invests or raises $6bn"
    )


def test_a_party_in_any_role_is_worded_as_the_one_who_acts():
    for type, roles in ACTIVITY_TYPES.items():
        for role in roles:
            assert worded(type, **{role: ["ada"]}).startswith("Ada "), (type, role)


def test_an_activity_stored_without_roles_names_its_companies():
    assert str(statement(ActivityTag("product-launch", 0.9, ("bo",)), COMPANIES)) == "product launch: Bo"
    assert str(statement(ActivityTag("layoff", 0.9, ()), COMPANIES)) == "layoff"


@pytest.mark.parametrize(
    ("value", "currency", "words"),
    [(305_000_000, "USD", "$305m"), (450_000, "GBP", "£450,000"), (2_275_000_000, "SEK", "SEK 2.27bn")],
)
def test_sums_are_short(value, currency, words):
    assert money(Amount(value, currency)) == words

"""An activity in words: who, what, whom, how much."""

from collections.abc import Iterable
from dataclasses import dataclass

from classifier.results import ActivityTag, Amount, CompanyTag

#: The role that acts, the verb, and the role acted on. The first row that can be filled is used.
#: A word in braces gives way to the figure, where there is one.
_WORDINGS: dict[str, tuple[tuple[str, str, str], ...]] = {
    "acquisition": (
        ("buyer", "buy", "target"),
        ("buyer", "make a purchase", ""),
        ("seller", "sell", "target"),
        ("seller", "make a sale", ""),
        ("target", "be bought", ""),
    ),
    "merger": (("subject", "merge", ""),),
    "ownership": (
        ("investor", "buy or sell shares in", "subject"),
        ("investor", "buy or sell a stake", ""),
        ("subject", "see a change in ownership", ""),
    ),
    "investment": (
        ("investor", "invest in", "subject"),
        ("investor", "invest {money}", ""),
        ("subject", "invest or raise {money}", ""),
    ),
    "contract": (
        ("supplier", "supply", "customer"),
        ("supplier", "win a contract", ""),
        ("customer", "place an order", ""),
    ),
    "partnership": (("subject", "form a partnership", ""),),
    "product-launch": (("subject", "launch a product", ""),),
    "approval": (("subject", "win approval", ""),),
    "appointment": (("subject", "change leadership", ""),),
    "earnings": (("subject", "report results or a forecast", ""),),
    "profit-warning": (("subject", "issue a profit warning", ""),),
    "rating": (("subject", "get a new rating", ""),),
    "layoff": (("subject", "cut {jobs}", ""),),
    "closure": (("subject", "close or halt operations", ""),),
    "bankruptcy": (("subject", "be insolvent", ""),),
    "recall": (("subject", "recall a product", ""),),
    "strike": (("subject", "face a strike", ""),),
    "lawsuit": (("claimant", "sue", "defendant"), ("claimant", "sue", ""), ("defendant", "be sued", "")),
    "investigation": (("subject", "be investigated or fined", ""),),
    "cyber-attack": (("subject", "suffer a cyber-attack", ""),),
}
_IRREGULAR = {"launch": "launches", "supply": "supplies"}
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "JPY": "¥"}
_SCALES = ((10**12, "tn"), (10**9, "bn"), (10**6, "m"))


@dataclass(frozen=True, slots=True)
class Statement:
    """Its parts are apart so that a page can link the companies; `str()` gives the whole."""

    who: tuple[CompanyTag, ...]
    what: str
    whom: tuple[CompanyTag, ...] = ()
    #: Those from whom a buyer buys.
    sellers: tuple[CompanyTag, ...] = ()
    #: Empty too where `what` holds the figure, as in "cuts 2,400 jobs".
    how_much: str = ""

    def __str__(self) -> str:
        source = f"from {_listed(self.sellers)}" if self.sellers else ""
        parts = (_listed(self.who), self.what, _listed(self.whom), source)
        return " ".join(filter(None, parts)) + (f" ({self.how_much})" if self.how_much else "")


def statement(activity: ActivityTag, companies: Iterable[CompanyTag]) -> Statement:
    """As in "Norrvane Motors may buy Kessaro (€1.2bn)". `companies` are the event's."""
    by_id = {company.id: company for company in companies}

    def named(ids: Iterable[str]) -> tuple[CompanyTag, ...]:
        return tuple(by_id[id] for id in ids if id in by_id)

    parties = {role: named(ids) for role, ids in activity.roles.items()}
    figures = (activity.amount and money(activity.amount), activity.jobs and f"{activity.jobs:,} jobs")
    how_much = ", ".join(figure for figure in figures if figure)
    for actor, verb, acted_on in _WORDINGS.get(activity.type, ()):
        if (who := parties.get(actor)) and (not acted_on or parties.get(acted_on)):
            sellers = parties.get("seller", ()) if actor == "buyer" else ()
            what = _conjugated(verb, activity.status, plural=len(who) > 1)
            if "{" in what:
                what, how_much = what.format(money=how_much or "money", jobs=how_much or "jobs"), ""
            return Statement(who, what, parties.get(acted_on, ()), sellers, how_much)
    # Without roles it is unknown who did it.
    concerned = named(activity.companies)
    return Statement(
        (), activity.type.replace("-", " ") + (":" if concerned else ""), concerned, (), how_much
    )


def money(amount: Amount) -> str:
    """As in €1.2bn, or SEK 450m."""
    sign = _SIGNS.get(amount.currency, f"{amount.currency} ")
    for scale, suffix in _SCALES:
        if amount.value >= scale:
            return f"{sign}{round(amount.value / scale, 2):g}{suffix}"
    return f"{sign}{amount.value:,}"


def _conjugated(phrase: str, status: str | None, plural: bool) -> str:
    if status in ("possible", "abandoned"):
        return f"{'may' if status == 'possible' else 'will not'} {phrase}"
    words = phrase.split()
    if words[0] == "be":
        words[0] = "are" if plural else "is"
    elif not plural:
        for position in (0, 2) if words[1:2] == ["or"] else (0,):
            words[position] = _IRREGULAR.get(words[position], f"{words[position]}s")
    return " ".join(words)


def _listed(companies: tuple[CompanyTag, ...]) -> str:
    names = [company.name for company in companies]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))

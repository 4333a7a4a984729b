"""The names of time zones that news uses."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_HOURS = {
    "UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MET": 1, "MEZ": 1,
    "CEST": 2, "MEST": 2, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "TRT": 3, "IDT": 3,
    "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "GST": 4, "PKT": 5, "IST": 5.5, "NPT": 5.75,
    "ICT": 7, "WIB": 7, "WITA": 8, "SGT": 8, "HKT": 8, "MYT": 8, "PHT": 8, "JST": 9, "KST": 9,
    "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "NST": -3.5, "NDT": -2.5, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6,
    "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10, "BRT": -3, "ART": -3, "COT": -5, "PET": -5,
}  # fmt: skip
#: These follow summer time.
_PLACES = {
    "ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles",
    "AET": "Australia/Sydney", "NZT": "Pacific/Auckland",
}  # fmt: skip
#: What a name means to the publishers of one country.
_HOURS_BY_COUNTRY: dict[str, dict[str, float]] = {
    "IST": {"in": 5.5, "lk": 5.5, "ie": 1, "il": 2},
    "CST": {"cn": 8, "tw": 8, "hk": 8, "mo": 8, "cu": -5},
    "BST": {"bd": 6},
    "PST": {"ph": 8, "pk": 5},
    "AST": {"ca": -4, "pr": -4, "us": -4, "sa": 3, "qa": 3, "kw": 3, "bh": 3, "iq": 3},
}
_MISREADINGS = {
    timedelta(hours=_HOURS[name] - hours)
    for name, meanings in _HOURS_BY_COUNTRY.items()
    for hours in meanings.values()
    if _HOURS.get(name, hours) != hours
}
_COUNTRY_OF_LANGUAGE = {"hi": "in", "ga": "ie", "he": "il", "zh": "cn"}
_COUNTRY_DOMAIN = re.compile(r"//[^/?#]*\.([a-z]{2})(?::\d+)?(?:[/?#]|$)")


def publisher_country(url: str | None, language: str = "") -> str:
    """From an address such as `https://rte.ie/`, or else from a language tag such as `en-IE`."""
    if domain := _COUNTRY_DOMAIN.search((url or "").lower()):
        return domain[1]
    first, *rest = re.split("[-_]", language.strip().lower())
    return rest[-1] if rest and len(rest[-1]) == 2 else _COUNTRY_OF_LANGUAGE.get(first, "")


def zone_named(name: str, local: datetime, country: str) -> tzinfo:
    """Raises ValueError for a name that is unknown, or that may mean two zones at that time."""
    if name in _PLACES:
        return ZoneInfo(_PLACES[name])
    hours = _HOURS_BY_COUNTRY.get(name, {}).get(country)
    if hours is None and name == "IST" and ZoneInfo("Europe/Dublin").utcoffset(local):
        raise ValueError("IST may be Indian or Irish time")
    if hours is None and (hours := _HOURS.get(name)) is None:
        raise ValueError(f"its zone {name} is unknown or ambiguous")
    return timezone(timedelta(hours=hours))


def is_misreading(read: datetime, stated: datetime) -> bool:
    """Whether `read` is the time `stated`, with the name of its zone taken in the wrong sense."""
    return stated.replace(second=0, microsecond=0) - read.replace(second=0, microsecond=0) in _MISREADINGS

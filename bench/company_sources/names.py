"""Turn registered names into the names that news prints."""

import re
import unicodedata

_LEGAL_FORM = re.compile(
    r"(?:,? (?:& |and )?(?:co|company)|[, ]+(?:inc|incorporated|corp|corporation|ltd|limited|plc|p\.l\.c"
    r"|llc|l\.l\.c|l\.? ?p|n\.? ?v|s\.? ?a|s\.?a\.?b|de c\.? ?v|s\.?p\.?a|ag|se|ab|asa|a/s|oyj|gmbh|kgaa"
    r"|b\.?v|pte|pty|bhd|tbk|lllp|adr|saa|pbc|ptv|public|a s|s p a|n y))\.?$",
    re.IGNORECASE,
)
# EDGAR appends a state or a remark: "COSTCO WHOLESALE CORP /NEW", "Acme (Cayman) Ltd".
_REMARK = re.compile(r"\s*(?:(?<!\bA)[/\\]\s*[A-Za-z]{2,3}[/\\]?$|\s[/\\].*$|/\w*/$|[/\\]$|\([^)]*\))")
_HOLDING = re.compile(r" (?:group|holdings?|companies|international|worldwide|global)$", re.IGNORECASE)
_UNDECOMPOSED = str.maketrans({"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ß": "ss", "æ": "ae", "ı": "i"})


def fold(text: str) -> str:
    """Drop accents."""
    return unicodedata.normalize("NFKD", text.translate(_UNDECOMPOSED)).encode("ascii", "ignore").decode()


def slug(name: str) -> str:
    spelt_out = fold(name).lower().replace("'", "").replace("&", " and ").replace("+", " plus ")
    return re.sub("[^a-z0-9]+", "-", spelt_out).strip("-")


def is_latin(name: str) -> bool:
    return all(c in " &'.-+!" or c.isdigit() or unicodedata.name(c, "").startswith("LATIN") for c in name)


def _strip_all(pattern: re.Pattern[str], name: str) -> str:
    while (shorter := pattern.sub("", name).strip(" ,")) != name:
        name = shorter
    return name


def without_legal_form(name: str) -> str:
    plain = " ".join(_strip_all(_REMARK, name.replace("’", "'")).split())
    return _strip_all(_LEGAL_FORM, plain)


def without_holding(name: str) -> str:
    return _strip_all(_HOLDING, name)


def spelling_key(name: str) -> str:
    """Equal for spellings that differ only in case, accents, punctuation or legal form."""
    return slug(without_legal_form(name.rstrip("?"))).removeprefix("the-").replace("-", "")

"""The address that a page claims as its own, where the claim is believable."""

import re
from urllib.parse import SplitResult, urljoin, urlsplit

from stream.extract.metadata import Metadata

_EDITION = re.compile(r"^(?:www\d?|m|mobile|amp)\.")
# The home page, a language's home page or a section's front: no article has so plain a path.
_FRONT = re.compile(
    r"(?:/[a-z]{2}[-_][a-z]{2})?(?:/[a-z]+){0,2}(?:/(?:index|default|home)\.\w+)?/*", re.IGNORECASE
)
_AMP_PART = re.compile(r"/(?:amp|amp=\w*|output(?:type)?=amp)(?=/|$)", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\x00-\x20\x7f-\x9f\\]")
_MAX_LENGTH = 2048


def find_canonical(metadata: Metadata, url: str | None) -> str | None:
    claim = (metadata.canonical or metadata.meta("og:url")).strip()
    if not claim or len(claim) > _MAX_LENGTH or _UNPRINTABLE.search(claim):
        return None
    claim = claim.partition("#")[0]
    is_whole = claim.startswith(("https://", "http://")) and "/." not in claim
    try:
        claimed, fetched = urlsplit(claim if is_whole else urljoin(url or "", claim)), urlsplit(url or "")
    except ValueError:
        return None
    host, own_host = claimed.hostname, fetched.hostname
    if claimed.scheme not in ("http", "https") or not host or "@" in claimed.netloc:
        return None
    if _is_front(claimed, fetched) or (own_host and host != own_host and not _same_site(host, own_host)):
        return None
    return claimed.geturl()


def _is_front(claimed: SplitResult, fetched: SplitResult) -> bool:
    path = claimed.path.rstrip("/")
    if not _FRONT.fullmatch(path) or any(map(str.isdigit, claimed.query)):  # As in /?p=123.
        return False
    own_path, own_query = (
        _AMP_PART.sub("", part).rstrip("/") for part in (fetched.path, f"/{fetched.query}")
    )
    return not (path and path == own_path and not own_query)


def _same_site(one: str, other: str) -> bool:
    """One host, or one under the other. Sibling hosts may be two customers of a hosting service."""
    short, long = sorted((_EDITION.sub("", one), _EDITION.sub("", other)), key=len)
    return short == long or ("." in short and long.endswith("." + short))

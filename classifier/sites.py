"""Which hosts belong to one publisher, by the copy of the Public Suffix List that its library bundles."""

import functools
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_NUMERIC = re.compile(r"[\d.]+|.*:.*")


@functools.lru_cache(4096)
def site_of(host: str) -> str:
    """`nzz.ch` for `sport.nzz.ch`, but `ann.blogspot.com` for itself. An IP address is its own site."""
    host = host.lower().rstrip(".")
    return host if _NUMERIC.fullmatch(host) else _suffixes().privatesuffix(host) or host


def is_registrable(host: str) -> bool:
    """Whether it lies under a top-level domain of the internet, or one that is reserved for examples."""
    host = host.lower().rstrip(".")
    return host.endswith((".example", ".test")) or _suffixes().privatesuffix(host, False) is not None


@functools.cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()

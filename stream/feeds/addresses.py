"""Web addresses: which ones mean the same article, and what a feed's address really is."""

import base64
import functools
import hashlib
import posixpath
import re
from urllib.parse import SplitResult, parse_qsl, quote, urljoin, urlsplit

from classifier.errors import InputError

MAX_ADDRESS_LENGTH = 8192
_DEFAULT_PORTS = {"http": 80, "https": 443}

# Only names that never choose the article: a doubtful one must stay, or two articles would collapse.
_TRACKING = re.compile(
    r"""(?: (?:utm|pk|mtm|hsa|itm|ns|wt|at_custom|_hs|oly|vero|guce|sc_c)[_.-].* | at_custom\d
    | at_(?:medium|campaign|campaign_type|format|link_.*|ptr_.*|bbc_team) | mc_[ce]id | _hs(?:enc|mi) | _g[al]
    | (?:fb|g|d|ms|y|tw|tt)clid | [gw]braid | gad_source | igshid | mkt_tok | srsltid | guccounter | ref_src
    | (?:cmp|nc|oc|sm|mb|int|ic|so)id | smtyp | cmp | intcmp | ito | xtor | maca | traffic_source | ftag
    | sr_share | __twitter_impression | ref_url | phpsessid | jsessionid | cfid | cftoken )""",
    re.VERBOSE | re.IGNORECASE,
)
# These choose the article on some sites, so they go only when their value names a channel.
_SOMETIMES_TRACKING = {"ref", "referrer", "source", "src", "from", "via", "mod", "partner", "emc", "origin"}
_SOMETIMES_TRACKING |= {"campaign", "medium", "feed", "feedtype", "cid", "rss", "track", "channel", "ana"}
_CHANNEL = re.compile(
    r"(?:^|[^a-z])(?:rss|atom|feeds?|feedburner|feedly|twitter|facebook|linkedin|newsletter|e?mail|social"
    r"|homepage|syndication)(?:$|[^a-z])",
    re.IGNORECASE,
)
_WRAPPERS = re.compile(
    r"(?:www\.|news\.)?google\.[a-z.]+/(?:news/)?url|(?:www\.)?bing\.com/news/apiclick\.aspx"
    r"|lm?\.facebook\.com/l\.php|out\.reddit\.com/.*"
)
_GOOGLE_NEWS = re.compile(r"https?://news\.google\.com/(?:[\w/]+/)?(?:articles|read)/([\w-]+)", re.ASCII)
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f]*:[0-9a-f:.]+(?:%[\w.-]+)?", re.ASCII)
_HOME_PAGE = re.compile(r"[^/?#]+(?:/index\.\w+|/home)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
# A bare % stays, unless unescaping what follows would make an escape of it.
_ESCAPE = re.compile(r"%(?:([0-9a-fA-F]{2})|(?=[0-9a-fA-F]?%(?:3[0-9]|[46][1-6])))")
_PLAIN = re.compile(r"[\w./=&-]*", re.ASCII)
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def article_id(url: str) -> str:
    """The same for every spelling of an article's address, on any machine."""
    return digest(normalise(url))


def normalise(url: str) -> str:
    """A key, not an address: no scheme, `www.`, credentials, tracking parameters or anchor."""
    parts = split(unwrap(url.strip()))
    if parts is None:
        return url.strip()
    host, port = origin(parts)
    key = host.removeprefix("www.") + ("" if port == _DEFAULT_PORTS[parts.scheme] else f":{port}")
    path = _SESSION.sub("", normalise_escapes(parts.path))
    key += (posixpath.normpath(path) if "/." in path else path).rstrip("/")
    if kept := [
        pair for pair in normalise_escapes(parts.query).split("&") if pair and not _is_tracking(pair)
    ]:
        key += "?" + "&".join(sorted(kept, key=lambda pair: pair.partition("=")[0]))
    if parts.fragment.startswith(("!", "/")) and parts.fragment.strip("!/"):
        key += "#" + normalise_escapes(parts.fragment)
    return key


@functools.lru_cache(256)
def split(url: str) -> SplitResult | None:
    """The parts of an http or https address; None for anything else."""
    try:
        parts = urlsplit(url)
        origin(parts)
    except ValueError:
        return None
    return parts if len(url) <= MAX_ADDRESS_LENGTH else None


def origin(parts: SplitResult) -> tuple[str, int]:
    """Host and port. Raises ValueError if the address has none, or is not http or https."""
    return _origin(parts.scheme, parts.netloc)


@functools.lru_cache(4096)
def _origin(scheme: str, netloc: str) -> tuple[str, int]:
    parts = SplitResult(scheme, netloc, "", "", "")
    if scheme not in _DEFAULT_PORTS or len(netloc) >= 1000 or parts.port == 0:
        raise ValueError("not a web address")
    host = parts.hostname or ""
    if not (place := netloc.rpartition("@")[2]).isascii():
        from yarl import URL

        # As the HTTP client spells it. To Python's own codec, `straße` is the host `strasse`.
        host = URL(f"//{place}").raw_host or ""
    if not _HOST.fullmatch(host := host.rstrip(".")):
        raise ValueError("not a web address")
    return host, parts.port or _DEFAULT_PORTS[scheme]


def origin_of(url: str) -> tuple[str, int] | None:
    parts = split(url)
    return origin(parts) if parts else None


def host_of(url: str) -> str:
    """The unit of pacing and sharding: a host name, or on loopback one server."""
    host, port = origin_of(url) or ("", 0)
    return f"{host}:{port}" if is_loopback(f"{host}:{port}") else host


def is_loopback(host: str) -> bool:
    """Whether a result of `host_of` is a server on this machine."""
    return re.fullmatch(r"(?:localhost|127(?:\.\d+){3}|::1):\d+", host) is not None


def is_home_page(key: str) -> bool:
    """Of a normalised address."""
    return _HOME_PAGE.fullmatch(key) is not None


def resolve(base: str, link: str) -> str | None:
    """The absolute web address that a link means, if it means one."""
    link = _CONTROL.sub("", link).strip()
    try:
        url = link if link.startswith(("http://", "https://")) else urljoin(base, link).rstrip()
    except ValueError:
        return None
    return url if link and split(url) else None


def public_link(url: str) -> str:
    """The address without a user name or password."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url) if "@" in url else url


def feed_address(typed: str) -> str:
    """An address as people type or paste it, with `https://` if they left the scheme out."""
    url = _CONTROL.sub("", typed).partition("#")[0].strip().strip(" \xa0<>\"'")
    url = re.sub(r"^(?:feed:(?=https?:)|feed://|view-source:)", "", url, flags=re.I)
    if re.match(r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?]|$)", url):
        url = ("http://" if is_loopback(host_of(f"http://{url}")) else "https://") + url
    parts = split(url)
    if parts is None:
        raise InputError("not a web address: it must begin with http:// or https:// and name a host")
    user, at, place = parts.netloc.rpartition("@")
    place = place.lower().removesuffix(f":{_DEFAULT_PORTS[parts.scheme]}")
    address = parts._replace(netloc=user + at + place, path=parts.path or "/").geturl()
    # Dropping an empty query can bare a space or a quotation mark.
    return feed_address(address) if url.endswith("?") and not parts.query else address


def unwrap(url: str) -> str:
    """The article behind an aggregator's link, where the link itself holds it."""
    if match := _GOOGLE_NEWS.match(url):
        return _google_news_target(match[1]) or url
    if "http" in url[8:] and (parts := split(url)) and _WRAPPERS.fullmatch(parts.netloc + parts.path):
        targets = (value for name, value in parse_qsl(parts.query) if name in ("url", "q", "u"))
        return next(filter(split, targets), url)
    return url


def is_opaque_wrapper(url: str) -> bool:
    """A link that leads to an aggregator's script, and does not say to which article."""
    return _GOOGLE_NEWS.match(url) is not None


def _google_news_target(token: str) -> str | None:
    """Older links are a protocol buffer whose field 4 is the address."""
    try:
        data = base64.urlsafe_b64decode(token + "==")
    except ValueError:
        return None
    match = re.match(rb'\x08\x13"([\x80-\xff]?[\x00-\x7f])(?=http)', data)
    if match is None:
        return None
    length = sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(match[1]))
    target = data[match.end() : match.end() + length].decode(errors="replace")
    return target if split(target) else None


def _is_tracking(pair: str) -> bool:
    name, _, value = pair.partition("=")
    if name.lower() in _SOMETIMES_TRACKING:
        return _CHANNEL.search(value) is not None or pair.lower() in ("rss", "rss=1", "rss=true")
    return _TRACKING.fullmatch(name) is not None


def normalise_escapes(text: str) -> str:
    """One spelling of percent-escapes (RFC 3986, 6.2.2)."""

    if _PLAIN.fullmatch(text):
        return text

    def canonical(escape: re.Match[str]) -> str:
        return quote(bytes.fromhex(escape[1] or "25"), safe="")

    return _ESCAPE.sub(canonical, quote(text, safe="%/:@!$&'()*+,;=?", errors="replace"))

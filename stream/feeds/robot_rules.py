"""What a robots.txt allows one agent (RFC 9309)."""

import re
from urllib.parse import urlsplit

from msgspec import Struct

from stream.feeds.addresses import spell

_LINE = re.compile(r"\s*([A-Za-z][A-Za-z -]{3,12}):([^#]*)")
_PRODUCT = re.compile(r"[A-Za-z_-]+|\*(?!\S)")
_SECONDS = re.compile(r"\d{1,9}(?:\.\d+)?", re.ASCII)


class Rules(Struct, frozen=True):
    #: Each pattern and whether it allows, in the order in which they decide.
    patterns: list[tuple[str, bool]]
    crawl_delay: float
    sitemaps: list[str]

    def allow(self, url: str) -> bool:
        parts = urlsplit(url)
        path = _literal(spell((parts.path or "/") + (f"?{parts.query}" if parts.query else "")))
        return next((allows for pattern, allows in self.patterns if _matches(pattern, path)), True)


def parse_rules(text: str, agent: str) -> Rules:
    """All the groups that name the agent count, or else all those for `*`."""
    patterns: dict[str, list[tuple[str, bool]]] = {}
    delays: dict[str, float] = {}
    sitemaps = []
    group: set[str] = set()
    has_rules = False
    for match in filter(None, map(_LINE.match, re.split("[\r\n]", text))):
        name, value = re.sub("[ -]", "", match[1]).lower(), match[2].strip()
        if name == "useragent":
            # Only a rule ends a group's list of agents: no other line may (section 2.2.4).
            group, has_rules = set() if has_rules else group, False
            if (product := _PRODUCT.match(value)) and product[0].lower() in (agent.lower(), "*"):
                group.add(product[0].lower())
                patterns.setdefault(product[0].lower(), [])
        elif name in ("allow", "disallow"):
            has_rules = True
            for member in group if value else ():
                patterns[member].append((spell(value), name == "allow"))
        elif name == "crawldelay" and (seconds := _SECONDS.match(value)):
            delays |= dict.fromkeys(group, float(seconds[0]))
        elif name == "sitemap":
            sitemaps.append(value)
    ours = agent.lower() if agent.lower() in patterns else "*"
    # The longest decides, and of two as long, the one that allows.
    ranked = sorted(patterns.get(ours, []), key=lambda rule: (len(rule[0]), rule[1]), reverse=True)
    return Rules(ranked, delays.get(ours, 0.0), sitemaps)


def _literal(text: str) -> str:
    """A pattern names these two characters by their escapes."""
    return text.replace("*", "%2A").replace("$", "%24")


def _matches(pattern: str, path: str) -> bool:
    """Without a regular expression, which many `*` would make take exponential time."""
    anchored = pattern.endswith("$")
    first, *rest = pattern.removesuffix("$").replace("$", "%24").split("*")
    if not path.startswith(first):
        return False
    place = len(first)
    for piece in rest:
        if (place := path.find(piece, place)) < 0:
            return False
        place += len(piece)
    return not anchored or (path.endswith(rest[-1]) if rest else path == first)

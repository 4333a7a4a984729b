import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.feeds.http.robots import parse_rules


def allows(text, path="/a"):
    return parse_rules(text.replace(";", "\n"), "Sectorwire").allow(f"https://example.com{path}")


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: *; Crawl-delay: 5; User-agent: other; Disallow: /", False),
        ("User-agent: sectorwire; Sitemap: /s; ; User-agent: other; Disallow: /", False),
        ("User-agent: sector; Allow: /; User-agent: *; Disallow: /", False),
        ("User-agent: sectorwire-images; Disallow: /", True),
        ("USER-AGENT: SectorWire/1.0 # us; disallow: /", False),
        ("User-agent: *; Disallow: /; User-agent: sectorwire", True),
        (
            "User-agent: sectorwire; Allow: /b; User-agent: x; Allow: /; User-agent: sectorwire;Disallow: /",
            False,
        ),
        ("User-agent: *; Disallow:; User-agent: other; Disallow: /", True),
        ("Disallow: /; User-agent: *", True),
        ("User-agent: *; Disallow: /a; Allow: /a", True),
        ("User-agent: *; Allow: /; Disallow: /%61", False),
    ],
)
def test_which_group_and_rule_decide(text, allowed):
    assert allows(text) == allowed


def test_paths_are_compared_with_their_query_and_in_one_spelling():
    rules = "User-agent: *; Disallow: /*?print; Disallow: /café; Disallow: /star-%2A"
    assert not any(allows(rules, path) for path in ("/a?print=1", "/caf%c3%a9", "/star-*"))
    assert allows(rules, "/Café")


@given(st.text("ab*", max_size=6), st.booleans(), st.text("ab", max_size=6))
def test_patterns_match_as_their_regular_expression_does(pattern, anchored, path):
    end = "$" * anchored
    matches = re.match(pattern.replace("*", ".*") + end, path) is not None
    assert allows(f"User-agent: *; Disallow: /{pattern}{end}", f"/{path}") != matches

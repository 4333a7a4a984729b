"""Small, varied articles in any number, and records that no worker can tag."""

import os
import random
import string
from pathlib import Path

import zstandard

from stream.records.article import MAX_PAGE_BYTES, Article, encode_article
from stream.topics import Message

_HERE = Path(__file__).parent
#: With this in its environment, a worker's parser hangs on <!--hang--> and crashes on <!--crash-->.
FAULTY_PARSER = {"PYTHONPATH": os.pathsep.join(map(str, [_HERE / "faults_site", _HERE.parents[1]]))}

_TRADES = [
    ("carmaker", "electric cars and trucks", "vehicle assembly plant"),
    ("bank", "mortgages and loans", "retail banking arm"),
    ("drugmaker", "cancer drugs and vaccines", "clinical trials unit"),
    ("oil producer", "crude oil and natural gas", "offshore oil field"),
    ("airline", "flights and passenger tickets", "airport hub"),
    ("chipmaker", "semiconductors and memory chips", "wafer plant"),
    ("insurer", "life insurance policies", "underwriting business"),
    ("supermarket chain", "groceries", "network of stores"),
]


def small_page(number, mark=""):
    """Always the same for a number, and full of words and names that no other page has."""
    chance = random.Random(number)

    def word():
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 10)))

    def paragraph():
        firm, (trade, goods, site) = word().title(), chance.choice(trades)
        return (
            f"<p>The {trade} {firm} Ltd said on Monday that its sales of {goods} rose by"
            f" {chance.randint(2, 9999)} million in the year, and that it will expand the {site} in"
            f" {word().title()}. The head of {firm}, {word().title()} {word().title()}, said that the"
            f" {word()} and the {word()} were the reasons for the growth.</p>"
        )

    trades = chance.sample(_TRADES, chance.choice([1, 1, 2]))
    title = f"{word().title()} {trades[0][0]} raises its forecast"
    body = "".join(paragraph() for _ in range(3))
    page = f"<html><head><title>{title}</title></head><body>{mark}<article><h1>{title}</h1>{body}</article>"
    return page.encode()


def article_message(names, number, page=None):
    article = Article(id=f"article-{number}", url=f"https://example.com/{number}")
    value = encode_article(article, small_page(number) if page is None else page)
    return Message(names.articles, article.id.encode(), value)


def bad_records(names):
    """Each with the cause of its dead letter."""
    whole = article_message(names, 0).value
    values = {
        "foreign": (b"\x00\x00\x00\x00\x07not ours\xff", "malformed"),
        "other-json": (b'{"headline": "no id"}', "malformed"),
        "empty": (b"", "malformed"),
        "corrupt": (whole[:-40], "malformed"),
        "newer": (b'{"schema": 2, "id": ["a new shape"]}\n', "newer_schema"),
        "oversized": (b'{"id": "oversized"}\n' + zstandard.compress(bytes(MAX_PAGE_BYTES + 1)), "too_large"),
    }
    return [(Message(names.articles, id.encode(), value), cause) for id, (value, cause) in values.items()]

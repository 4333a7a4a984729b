import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.extract.plain import split_plain_text

PARAGRAPHS = [
    "Swedish carmaker Volvo Cars said on Monday that it would cut jobs after General Motors and Deutsche Bank"
    " warned of weak demand in the United States. It gave no number, and said that talks with unions would"
    " begin in the spring and last for as long as they had to.",
    "Shares in Rolls-Royce fell on the news, and closed at their lowest since the start of the year.",
]


@given(st.integers(40, 130), st.sampled_from(["\n", "\n\n"]), st.sampled_from(["", "Volvo cuts jobs"]))
def test_wrapping_changes_nothing(width, gap, title):
    wrapped = title + gap + "\n\n".join(textwrap.fill(p, width, break_on_hyphens=False) for p in PARAGRAPHS)
    assert split_plain_text(wrapped) == (title, "\n".join(PARAGRAPHS))


@pytest.mark.parametrize(
    ("text", "title", "body"),
    [
        ("Shell to buy Sprocket Inc.\n\nIt pays cash.", "Shell to buy Sprocket Inc.", "It pays cash."),
        ("Shell leaves the U.S.\nIt sells.\nIt goes.", "Shell leaves the U.S.", "It sells.\nIt goes."),
        ("# Shell buys\n\nIt pays cash.", "Shell buys", "It pays cash."),
        ("Shell bought it.\nIt paid cash.", "", "Shell bought it.\nIt paid cash."),
        ("One line", "", "One line"),
        (" \n", "", ""),
    ],
)
def test_the_first_line_is_the_headline_unless_it_is_prose(text, title, body):
    assert split_plain_text(text) == (title, body)


@given(st.text("aB.,\n\r \xa0"))
def test_no_word_is_lost(text):
    assert " ".join(split_plain_text(text)).split() == text.split()

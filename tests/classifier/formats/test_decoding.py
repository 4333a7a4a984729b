import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.formats.decoding import to_text


@given(st.text(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufeff")))
def test_utf8_outranks_any_declaration(text):
    assert to_text(text.encode(), "text/html; charset=koi8-r") == text


def test_a_stray_byte_spoils_only_itself():
    assert to_text("<p>Zürich".encode() + b" it\x92s") == "<p>Zürich it\ufffds"


@pytest.mark.parametrize(
    ("text", "codec", "header"),
    [
        ("<meta charset=utf-8>Tesco’s €5 café", "cp1252", ""),
        ("<meta charset=latin1>Нефть", "koi8-r", "text/html; charset=KOI8-R"),
        ("<?xml version='1.0' encoding='cp949'?>삼성전자", "cp949", "text/xml; charset=unheard-of"),
        ("Café", "utf-16", "text/plain; charset=latin1"),
        ("<p>Газпром увеличил добычу природного газа в этом году", "cp1251", ""),
    ],
)
def test_other_bytes_follow_the_mark_the_header_the_declaration_or_a_guess(text, codec, header):
    assert to_text(text.encode(codec), header) == text

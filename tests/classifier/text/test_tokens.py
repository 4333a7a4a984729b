import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text.tokens import fold, slug, spell, tokenise, tokenise_chunk
from classifier.text.words import WordTable


def test_punctuation_and_possessives_are_tokens_and_numbers_stay_whole():
    assert tokenise("“Apple’s U.S. sales, up 3.5% to $1,200 (NYSE:X).”") == [
        *("“", "Apple", "’s", "U.S", ".", "sales", ",", "up", "3.5%", "to", "$1,200"),
        *("(", "NYSE", ":", "X", ")", ".", "”"),
    ]


@pytest.mark.parametrize(
    "name",
    ["Rolls-Royce", "Sainsbury’s", "McDonald's Corp", "Acme, Inc", "J.P. Morgan", "AT&T", "Marks & Spencer"],
)
def test_a_name_is_spelled_as_it_was_written(name):
    assert spell(tokenise(name)) == name


@given(st.text(st.characters(exclude_characters="\n-'")))
def test_tokenising_loses_only_white_space(text):
    assert "".join(tokenise(text)) == "".join(text.split())


def test_case_and_accents_fold_together():
    assert fold("NESTLÉ") == fold("Nestle\u0301") == "nestle"
    assert slug("Ørsted A/S") == "orsted-a-s"


@given(st.text(st.characters()), st.text(st.characters()))
def test_any_text_gives_a_stem_and_classes_for_each_token(title, text):
    words = WordTable().read(title, text)
    assert len(words.tokens) == len(words.stems) == len(words.classes)
    assert words.tokens[: words.body - 1] == tokenise(title)


@given(
    st.lists(st.sampled_from(["Ab", "é", "s", "3", " ", " ", "\t", *".,'’-(\n\xa0"]), max_size=12).map(
        "".join
    )
)
def test_looking_up_chunks_gives_the_tokens_of_the_whole_text(text):
    table = WordTable()
    for _ in range(2):
        words = table.read(text, "")
        assert words.tokens[: words.body - 1] == tokenise(text)
        assert words.folded == [fold(token) for token in words.tokens]
        assert words.class_array.tolist() == words.classes


@settings(max_examples=2000)
@given(
    st.lists(st.sampled_from(["Abc", "abc", "é", "s", "3", *".,'’-(\"/“$"]), min_size=1, max_size=6).map(
        "".join
    )
)
def test_the_quick_way_with_a_chunk_gives_the_same_tokens(chunk):
    assert tokenise_chunk(chunk) == tokenise(chunk)


def test_the_word_table_does_not_grow_without_end():
    table = WordTable()
    for article in range(250):
        table.read("", " ".join(f"w{article}x{number}" for number in range(1000)))
    assert len(table._known) < 151_002

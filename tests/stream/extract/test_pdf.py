import pytest

from classifier.errors import InputError
from stream.extract import extract_page
from stream.extract.pdf import MAX_PAGES

HEADLINE = ["Norrvane Motors agrees to buy", "Kessaro for 1.2 billion euros"]
FIRST = [
    "The Swedish carmaker has agreed to buy the battery company Kessaro",
    "Energy from its founders, and expects to complete the purchase in",
    "the spring.",
]
SECOND = ["Both boards support the offer, which is still to be approved by the", "regulators."]


def pdf(*pages):
    """Each page is a list of lines with the size of their type."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for n, lines in enumerate(pages):
        drawn = (
            "BT 50 800 Td " + "".join(f"/F {size} Tf 0 -30 Td ({line}) Tj " for line, size in lines) + "ET"
        )
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{font}/Contents {4 + 2 * n} 0 R>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def set_in(size, *lines):
    return [(line, size) for line in lines]


def test_a_release_gives_its_headline_and_whole_paragraphs():
    first = set_in(24, "Press release") + set_in(16, *HEADLINE) + set_in(11, *FIRST, "Norrvane AB, page 1")
    page = extract_page(pdf(first, set_in(11, *SECOND, "Norrvane AB, page 2")))
    assert (page.title, page.language) == (" ".join(HEADLINE), "en")
    assert page.text.split("\n") == ["Press release", " ".join(FIRST), " ".join(SECOND)]


def test_only_the_first_pages_are_read():
    page = extract_page(pdf(*[set_in(11, "a", "b", f"Part {n}.", "c", "d") for n in range(MAX_PAGES + 5)]))
    assert page.text.count("Part") == MAX_PAGES


def test_a_scan_has_no_text_and_a_damaged_file_is_named():
    assert extract_page(pdf([])).text == ""
    with pytest.raises(InputError, match="damaged"):
        extract_page(b"%PDF-1.7 cut short")

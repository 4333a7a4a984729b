import json

import pytest

from stream.extract import extract_page
from tests.support.pages import SETS, load_pages, sectorwire_text, shingle_scores


def test_the_measure_follows_its_definition():
    # Two of three shingles are right and none is missed; the empty prediction counts only for recall.
    pairs = [("a b c d e", "a b c d e f"), ("g h", "")]
    assert shingle_scores(pairs) == pytest.approx((2 / 3, 1 / 2, 4 / 7))


@pytest.mark.parametrize("name", SETS)
def test_the_development_pages_keep_their_f1(shared_data, name):
    pairs = [(page.text, sectorwire_text(page)) for page in load_pages(name, "dev", shared_data)]
    assert shingle_scores(pairs)[2] >= 0.97


def test_pages_in_older_encodings_read_as_their_utf8_copies_do(shared_data):
    folder = shared_data / "extraction" / "non-utf8"
    for name, facts in json.loads((folder / "snippets.json").read_bytes()).items():
        html = (folder / "html" / name).read_bytes()
        page = extract_page(html)
        assert page == extract_page(html.decode(facts["encoding"]).encode()), name
        assert any(snippet in page.text for snippet in facts["with"]), name

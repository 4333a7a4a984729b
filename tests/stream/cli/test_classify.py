import json

from tests.support.command import json_lines, sectorwire
from tests.support.web import Site

STORY = "The budget airline Ryanair will add 20 routes and base three more aircraft at the airport."
PAGE = f"<title>Ryanair grows</title><article><h1>Ryanair grows</h1>{f'<p>{STORY}</p>' * 5}</article>"


def test_pages_text_corpora_and_addresses_give_events_in_input_order(tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    (tmp_path / "note.txt").write_text(f"A headline\r\n\r\n{STORY}\r\n", encoding="utf-16")
    (tmp_path / "corpus.csv").write_text(
        f'ID;Title;Text;URL\n007;First;"{STORY}";https://example.com/1\nb;Second;Rovers won the match.\n'
    )
    piped = json.dumps({"id": "piped", "title": "Piped", "text": f"<p>{STORY}"})
    with Site() as site:
        url = site.serve("/story", PAGE)
        events = json_lines(
            "classify", "page.html", "note.txt", "corpus.csv", "-", url, cwd=tmp_path, input=piped
        )
    assert [e["title"] for e in events] == [
        "Ryanair grows",
        "A headline",
        "First",
        "Second",
        "Piped",
        "Ryanair grows",
    ]
    assert [e["id"] for e in events[2:5]] == ["007", "b", "piped"]
    assert [e["status"] for e in events] == ["tagged"] * 3 + ["no_sector"] + ["tagged"] * 2
    assert [e["url"] for e in events[2:]] == ["https://example.com/1", None, None, url]


def test_a_missing_file_is_named_and_the_others_are_explained(tmp_path):
    (tmp_path / "note.txt").write_text(f"Clear \x1b[2Jthe screen\n{STORY}")
    done = sectorwire("classify", "missing.html", "note.txt", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert "missing.html" in done.stderr
    assert all(part in done.stdout for part in ("transport.airlines", "rote", "Ryanair", "budget airline"))
    assert "\x1b" not in done.stdout


def test_a_feed_or_a_damaged_pdf_is_not_tagged_as_an_article(tmp_path):
    feed = f'<?xml version="1.0"?>\n<rss><channel><item><title>{STORY}</title></item></channel></rss>'
    (tmp_path / "saved.rss").write_text(feed, "utf-8-sig")
    (tmp_path / "paper.pdf").write_text("%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>")
    with Site() as site:
        done = sectorwire(
            "classify", "saved.rss", site.serve("/rss", feed), "paper.pdf", cwd=tmp_path, check=False
        )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("is a feed, not an article") == 2
    assert "paper.pdf: the PDF is damaged" in done.stderr


def test_a_company_is_shown_by_any_of_its_names():
    (company,) = json_lines("company", "m&s")
    assert company["name"] == "Marks & Spencer"
    assert company["sectors"]["retail"] > 0.5
    assert "did you mean Ryanair" in sectorwire("company", "Ryanaire", check=False).stderr


def test_sectors_are_listed_with_their_codes():
    sectors = json_lines("sectors")
    assert sum(sector["level"] == 1 for sector in sectors) == 26
    assert all(sector["naics"] for sector in sectors)
    assert "transport.airlines" in sectorwire("sectors").stdout

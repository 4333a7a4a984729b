import os
import shutil
import subprocess
import sys

import pytest

from classifier.compiled import FOLDER, ROOT, SOURCES

WHERE = "import classifier.text.words as words; print(words.__file__)"
TAG_BRIEFS = """
import html, msgspec
from classifier import Tagger
from classifier.starter.sources import starter_briefs
from stream.records.article import Article
from stream.worker.events import make_events

pages = [
    f"<title>{html.escape(b.title)}</title><nav><a href=/>Home</a></nav><article><p>{html.escape(b.text)}"
    for b in starter_briefs("train")[::10]
]
for event in make_events(Tagger.starter(), [(Article(id="a"), page.encode()) for page in pages]):
    print(msgspec.json.encode(msgspec.structs.replace(event, first_seen=None, tagged=None)))
"""


@pytest.fixture(autouse=True)
def compiled_install():
    if not SOURCES.exists() or run(WHERE).endswith(".py"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nothing is compiled from this source")


def run(code, folder=ROOT, compiled="1"):
    environment = {**os.environ, "SECTORWIRE_COMPILED": compiled}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def test_both_forms_give_the_same_events():
    assert run(WHERE, compiled="0").endswith(".py")
    events = run(TAG_BRIEFS)
    assert events.count('"status":"tagged"') > 50 and events == run(TAG_BRIEFS, compiled="0")


def test_an_edit_to_the_source_is_never_hidden_by_the_compiled_form(tmp_path):
    for path in SOURCES.read_text().split()[1::2]:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, tmp_path / path)
    copy = shutil.copytree(FOLDER, tmp_path / FOLDER.relative_to(ROOT))
    assert run(WHERE, tmp_path).startswith(str(copy))
    source = tmp_path / "classifier" / "text" / "words.py"
    source.write_text(source.read_text() + "\n")
    assert run(WHERE, tmp_path) == str(source)

"""Downloads from a channel of our own, on loopback."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version

import pytest

from classifier.companies.spacy_pipeline import missing_folder
from classifier.errors import SectorwireError
from stream.models import pipelines
from stream.models.pipelines import fetch_pipeline


def package(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        member = tarfile.TarInfo("site-packages/xx_small/config.cfg")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


GOOD, OTHER = package(b"good"), package(b"other")


@pytest.fixture
def replies(monkeypatch, tmp_path):
    """What the next requests for the package get; None is a 503."""
    release = ".".join(version("spacy").split(".")[:2]) + ".0"
    file = f"spacy-model-xx_small-{release}-0.tar.bz2"
    record = {"name": "spacy-model-xx_small", "version": release, "build": "0", "build_number": 0}
    record |= {"depends": [], "subdir": "noarch", "sha256": hashlib.sha256(GOOD).hexdigest()}
    index = json.dumps({"info": {"subdir": "noarch"}, "packages": {file: record}}).encode()
    replies = []

    class Channel(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.endswith(file):
                body, failure = replies.pop(0), 503
            else:
                body, failure = index if self.path.endswith("/repodata.json") else None, 404
            self.send_response(200 if body else failure)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body or b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Channel) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setattr(pipelines, "CHANNEL", f"http://127.0.0.1:{server.server_port}/channel")
        monkeypatch.setattr(pipelines, "PAUSES", (0, 0))
        yield replies
        server.shutdown()


def test_a_failed_or_wrong_download_is_tried_again(replies):
    replies += [None, OTHER, GOOD]
    folder = missing_folder("xx_small")
    fetch_pipeline("xx_small")
    assert (folder / "config.cfg").read_text() == "good"
    assert list(folder.parent.iterdir()) == [folder]


def test_a_package_with_another_digest_is_never_unpacked(replies):
    replies += [OTHER] * 3
    with pytest.raises(SectorwireError, match="SHA-256"):
        fetch_pipeline("xx_small")
    assert list(missing_folder("xx_small").parent.iterdir()) == []


def test_a_name_that_the_channel_lacks_is_an_error(replies):
    with pytest.raises(SectorwireError, match="has no spacy-model-xx_absent"):
        fetch_pipeline("xx_absent")

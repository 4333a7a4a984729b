"""What `import` reads and `classify` does not: web archives, and the addresses of saved pages."""

import gzip
import tempfile
from pathlib import Path

from classifier.errors import InputError
from stream.history.sources import read_history
from stream.records.article import decode_article, encode_article
from tests.fuzz.target import Target
from tests.support.warc import warc_record

_URL = "https://example.com/news/a-1"
_PAGE = f'<html><head><link rel="canonical" href="{_URL}"></head><body><p>Text'
_CHUNKED = ("Content-Type: text/html", "Transfer-Encoding: chunked")
_PACKED = ("Content-Type: text/html", "Content-Encoding: gzip")


def _reads_as(name):
    def check(content):
        """A file gives errors that name it, and records that a worker can decode."""
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(content)
            for item in read_history([path]):
                if isinstance(item, InputError):
                    assert name in str(item)
                else:
                    assert decode_article(encode_article(*item)) == item

    return check


warc = Target(
    _reads_as("crawl.warc"),
    (
        warc_record(_URL, _PAGE) + warc_record(_URL, "3\r\n<p>\r\n0\r\n\r\n", headers=_CHUNKED),
        warc_record(_URL, gzip.compress(b"<p>", mtime=0), headers=_PACKED),
        gzip.compress(warc_record(_URL, _PAGE), mtime=0),
    ),
    (b"\r\n", b"WARC/1.1", b"resource", b"Content-Length: -1", b"ffffffffff", b"br", b"\xff"),
)
saved_page = Target(_reads_as("page.html"), (_PAGE.encode(),), (b"</head>", b"//[", b"\xff\xfe", b"%PDF-"))

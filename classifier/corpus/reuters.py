"""Reuters-21578's SGML, labelled by topic, and RCV1's XML, labelled by industry code."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from turbohtml import unescape

from classifier.corpus.document import Document, distinct_labels
from classifier.errors import InputError
from classifier.formats.dates import read_date
from classifier.formats.decoding import read_text


def sgml_documents(text: str, source: str, split: str | None = None) -> Iterator[Document]:
    """Every story, or those on one side (`TRAIN` or `TEST`) of the ModApte split."""
    pieces = text.split("<REUTERS")
    line = pieces[0].count("\n") + 1
    for story in pieces[1:]:
        attributes = dict(re.findall(r'\b(\w{1,20})="([^"]*)"', story.partition(">")[0]))
        place, line = f"{source}, line {line}", line + story.count("\n")
        if "</REUTERS>" not in story or not attributes.get("NEWID"):
            raise InputError(f"{place}: a <REUTERS> story is cut short or has no NEWID")
        indexed = attributes.get("TOPICS") == "YES"
        if split and not (indexed and attributes.get("LEWISSPLIT") == split):
            continue
        title = _element(story, "TITLE")
        body = _element(story, "BODY") or ("" if title else _element(story, "TEXT"))
        topics = distinct_labels(re.findall(r"<D>([^<]*)</D>", _element(story, "TOPICS")))
        day = re.search(r"\d{1,2}-[A-Z]{3}-\d{4}", _element(story, "DATE"))
        try:
            published = read_date(day[0]) if day else None
        except ValueError as error:
            raise InputError(f"{place}: the story's <DATE> is not a date ({error})") from error
        yield Document(
            attributes["NEWID"], _plain(title), _plain(body), topics if topics or indexed else None, published
        )


def modapte(folder: Path) -> tuple[list[Document], list[Document]]:
    """The usual training and test sets: topics that occur on both sides, and the stories that have one."""
    texts = {str(path): read_text(path) for path in sorted(folder.glob("*.sgm"))}
    if not texts:
        raise InputError(f"{folder} has no .sgm files of Reuters-21578")
    train, test = (
        [story for source, text in texts.items() for story in sgml_documents(text, source, split)]
        for split in ("TRAIN", "TEST")
    )
    shared = {t for d in train for t in d.labels or ()} & {t for d in test for t in d.labels or ()}

    def keep(stories: list[Document]) -> list[Document]:
        narrowed = (replace(s, labels=tuple(t for t in s.labels or () if t in shared)) for s in stories)
        return [story for story in narrowed if story.labels]

    return keep(train), keep(test)


def _element(story: str, name: str) -> str:
    opening = re.search(rf"<{name}(?: [^<>]*)?>", story)
    return story[opening.end() :].partition(f"</{name}>")[0] if opening else ""


def _plain(markup: str) -> str:
    """Wire text is wrapped at a fixed width, and an indent opens each paragraph."""
    paragraphs = re.split(r"\n {2,}", unescape(markup))
    return "\n".join(filter(None, (" ".join(paragraph.split()) for paragraph in paragraphs)))


def rcv1_document(data: bytes, source: str) -> Document:
    try:
        item = ElementTree.fromstring(data)
        if item.tag != "newsitem":
            raise ValueError(f"its root is <{item.tag}>, not <newsitem>")
        day = item.get("date")
        published = read_date(day) if day else None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{source} is not an RCV1 news item: {error}") from error
    codes = item.findall("metadata/codes[@class='bip:industries:1.0']/code[@code]")
    return Document(
        item.get("itemid") or Path(source).stem,
        (item.findtext("headline") or item.findtext("title") or "").strip(),
        "\n".join("".join(paragraph.itertext()).strip() for paragraph in item.findall("text/p")),
        distinct_labels(code.attrib["code"] for code in codes),
        published,
    )


def rcv1_archive(path: Path) -> Iterator[Document]:
    """One of the daily zip files in which RCV1 is distributed."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = sorted(name for name in archive.namelist() if name.endswith("newsML.xml"))
            if not names and path.name not in ("codes.zip", "dtds.zip"):
                raise InputError(f"{path} holds no RCV1 news items; unpack it first")
            for name in names:
                with archive.open(name) as item:
                    yield rcv1_document(item.read(2**26), f"{path}/{name}")
    # RuntimeError is for a password, or an unknown compression.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(f"cannot read {path}: {error}") from error

"""Labelled data, and the files that say what to do with it."""

import tempfile
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import msgspec
import numpy as np

from classifier.corpus import Document, read_corpus
from classifier.corpus.arff import read_arff
from classifier.corpus.labelling import infer_taxonomy, read_taxonomy, respell
from classifier.errors import InputError
from classifier.evaluation.labels.merge_map import DROP, read_map
from classifier.experiments.recipe import read_recipe
from classifier.formats.dates import read_date
from classifier.spellings import SectorSpellings
from classifier.taxonomy import Sector, Taxonomy
from tests.fuzz.target import Target

_BASE = Taxonomy((Sector("E", "Energy"), Sector("I13", "Oil", "E")))


def _words(text):
    return tuple(word.encode() for word in text.split(" "))


@contextmanager
def _files(**contents):
    """The first file's path. Each keyword is a suffix."""
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        for suffix, content in contents.items():
            (Path(folder) / f"input.{suffix}").write_bytes(content)
        yield Path(folder) / f"input.{next(iter(contents))}"


def _assert_two_levels(taxonomy):
    assert len(set(taxonomy.ids)) == len(taxonomy) and all(taxonomy.ids)
    assert all(taxonomy[sector.parent].parent is None for sector in taxonomy.sectors if sector.parent)


def _assert_trainable(documents, taxonomy):
    _assert_two_levels(taxonomy)
    y = taxonomy.indicators([document.labels or () for document in respell(documents, taxonomy)])
    assert y.any(axis=1).tolist() == [bool(document.labels) for document in documents]


def _corpus(suffix):
    def check(content):
        with _files(**{suffix: content}) as path:
            documents = list(read_corpus(path))
            msgspec.msgpack.encode(documents)
            for document in documents:
                labels = document.labels or ()
                assert document.id and len(set(labels)) == len(labels)
                assert all(label and label == " ".join(label.split()) for label in labels)
                assert document.published is None or document.published.utcoffset() == timedelta(0)
            _assert_trainable(documents, infer_taxonomy(documents))

    return check


def _date(content):
    try:
        moment = read_date(content[1:].decode(errors="replace"), day_first=content[:1] == b"d")
    except ValueError:
        return
    assert moment.utcoffset() == timedelta(0) and read_date(moment.isoformat()) == moment


def _labels(content):
    suggested = SectorSpellings(_BASE).suggestions(content.decode(errors="replace"))
    assert len(set(suggested)) == len(suggested)
    names = filter(None, (" ".join(name.split()) for name in content.decode(errors="replace").split("|")))
    documents = [Document(name, "", "", (name,)) for name in names]
    for base in (None, _BASE):
        with suppress(InputError):
            _assert_trainable(documents, infer_taxonomy(documents, base))


def _taxonomy(content):
    with _files(csv=content) as path:
        _assert_two_levels(read_taxonomy(path))


def _arff(content):
    data, parted, names = content.partition(b"\f")
    with _files(arff=data, **({"xml": names} if parted else {})) as path:
        table = read_arff(path)
        table.x.check_format()
        assert table.labels and np.isfinite(table.x.data).all()
        assert table.x.shape == (len(table.y), len(table.features)) and table.y.shape[1] == len(table.labels)


def _merge_map(content):
    with _files(csv=content) as path:
        label_map = read_map(path)
        names = ["Oil", "Gas", "Misc", "Energy > Solar", *label_map.targets]
        documents = label_map.apply([Document(name, "", "", (name,)) for name in names], [])
        assert all(DROP not in d.labels and label_map.labels(d.labels) == d.labels for d in documents)
        _assert_trainable(documents, label_map.taxonomy(documents) or infer_taxonomy(documents))


def _recipe(content):
    with _files(toml=content) as path:
        recipe = read_recipe(path)
        assert all(recipe.method(method.name) is method for method in recipe.methods)
        assert not any(recipe.method(name).members for method in recipe.methods for name in method.members)
        assert all(0 < data.test_share < 1 and 0 < data.development_share < 1 for data in recipe.data)


json_lines = Target(
    _corpus("jsonl"),
    (
        b'{"id": 1, "title": "A", "text": "b", "labels": ["Oil", 7], "published": "2026-03-02T10:00Z"}\n'
        b'# note\n{"headline": "C", "tags": "Oil; Gas", "date": 1772445600}\n',
        b'[{"body": "d", "sectors": [{"id": "a.b"}]}, {"text": "e", "labels": "[\'x\', \'y\']"}]',
    ),
    _words('\\ud800 \\u0000 \\n null NaN 1e999 true [] {} "labels": "date": "13/03/2026" ```'),
)
table = Target(
    _corpus("csv"),
    (
        b'Notes\n\nid,title,text,labels,date\n1,A,"b, ""c""\nd",Oil|Gas,13/03/2026\n2,E,f,,02/03/2026\n',
        b'Headline\tBody\tSector 1\tSector 2\r\n"A" b\tc\tOil\tGas\r\n',
        "title;tags;tags\nÉ;[a, b];c\n".encode("utf-16"),
    ),
    _words('" , ; | \t \r\n [ ] {} labels date \ufeff 46083 \0'),
)
dates = Target(
    _date,
    (b"d02/03/2026 10:00 PM CET", b"m2026-03-02T10:00:00+01:00", b"mMon, 2 March 2026", b"m46083,5"),
    _words("UTC GMT+3 +2400 T Z AEST 1st h m s 0001 9999 1772445600 nan inf 1e99 ²"),
)
labels = Target(
    _labels, (b"Energy > Solar|energy.wind|Oil|OIL|St. Louis|size > 5",), _words("| > . Oil Energy I13 ß")
)
taxonomy = Target(
    _taxonomy, (b"id,name,parent\nI13,Oil,Energy\nenergy,,\nI16,,ENERGY\n",), _words(", \n I13")
)
arff = Target(
    _arff,
    (
        b"@relation 'r: -C 1'\n@attribute a {0,1}\n@attribute 'b c' real\n@attribute d {x,y}\n"
        b"@attribute e string\n@data\n1,0.5,x,'f g'\n% note\n{0 1, 1 ?}\n",
        b"@relation r\n@attribute a numeric\n@attribute b {no,yes}\n@data\n2,yes\n"
        b'\f<?xml version="1.0" encoding="utf-8"?><labels><label name="b"/></labels>',
    ),
    _words("-C @attribute @data { } ' ? nan inf 1e39 -9 ''"),
)
sgml = Target(
    _corpus("sgm"),
    (
        b'<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="1">\n<DATE>26-FEB-1987 15:01</DATE>'
        b"<TOPICS><D>cocoa</D><D>ship</D></TOPICS><TEXT><TITLE>A &lt;B></TITLE>"
        b"<BODY>One\n    Two&#3;</BODY></TEXT></REUTERS>",
    ),
    _words('<D> </D> <REUTERS </REUTERS> &#xd800; &#99999999; "" 31-'),
)
rcv1 = Target(
    _corpus("xml"),
    (
        b'<?xml version="1.0" encoding="iso-8859-1"?><newsitem itemid="1" date="1996-08-20">'
        b'<headline>A</headline><text><p>b</p></text><metadata><codes class="bip:industries:1.0">'
        b'<code code="I13"/></codes></metadata></newsitem>',
    ),
    _words('"" &#10; T10:00+02:00 utf-16 big5'),
)
merge_map = Target(
    _merge_map,
    (b"label,merge into,parent\nPetrol,Fuel,\nfuel,oil,\nOil,OIL,Energy\nMisc,(drop),\n'=x,Gas,Energy\n",),
    _words("(drop) (DROP) Oil Gas Energy > . , \n '"),
)
recipe = Target(
    _recipe,
    (
        b'seed = 1\n[data]\ntrain = "a.csv"\ntest_share = 0.2\n[defaults]\nthreshold = 0.5\n[[methods]]\n'
        b'name = "A"\nentropy = [1, 2]\nfeatures = { bigrams = false }\n'
        b'[[methods]]\nname = "B"\nunion = ["A"]\n',
    ),
    _words('nan inf [ ] {} "" = [[data]] 1979-05-27 -1 pipeline'),
)

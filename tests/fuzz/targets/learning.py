"""The operator's table of companies, the model store's records, and the body of a model file."""

import contextlib
import hashlib
import io
import struct
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np
import zstandard
from scipy.sparse import csr_array

from classifier import Tagger
from classifier.errors import InputError
from classifier.features.terms import TermSpec, Vocabulary, count_terms
from classifier.knowledge import Company, Knowledge, Lexicon
from classifier.learning.company_table.applying import apply_rows
from classifier.learning.company_table.matching import match_rows
from classifier.learning.company_table.reading import read_companies
from classifier.learning.verdict import Changes, CompanyChange, Figures, SetAside, Verdict
from classifier.model.file import Model
from classifier.results import Ticker
from classifier.stages.adapted import Adapted
from classifier.stages.calibration import Calibration
from classifier.stages.combine import Pipeline
from classifier.stages.learned import Learned
from classifier.stages.lexicon import LexiconStage
from classifier.stages.linear import LinearStage
from classifier.stages.packing import FORMAT, pack
from classifier.stages.rote import RoteStage
from classifier.stages.shift import ShiftStage
from classifier.stages.subject import SubjectStage
from classifier.stages.trained import TrainedStage
from classifier.stages.trained_rote import TrainedRoteStage
from classifier.text.words import WordTable
from stream.cli.verdicts import print_report
from stream.models.store import POINTER, Entry, ModelStore, Pointer
from tests.fuzz.target import Target
from tests.support.taxonomies import taxonomy_of

_ARTICLE = ("Norrvane cuts jobs", "The carmaker Norrvane Motors (NORV) said that Crumbwell Foods sold bread.")
_TAXONOMY = taxonomy_of(["cars.makers", "food"])
_CARS = {"cars": 1.0, "cars.makers": 1.0}
_KNOWLEDGE = Knowledge.compile(
    [
        Company(
            "norrvane", "Norrvane Motors", ("Norrvane",), tickers=(Ticker("NORV", "XSTO"),), sectors=_CARS
        ),
        Company("crumbwell", "Crumbwell Foods", brands=("Crumbs",), sectors={"food": 1.0}),
    ],
    Lexicon(("maker",), agents=("carmaker",)),
    {"carmaker": _CARS},
)


def tiny_models():
    """One as a rebuild makes it and one as `train` does, so small that most damage hits their structure."""
    vocabulary = Vocabulary.fit([count_terms(WordTable().read(*_ARTICLE), TermSpec())], TermSpec(), 1)
    thresholds, zeros = np.full(3, 0.5), np.zeros(3, np.float32)
    weights = csr_array(np.eye(len(vocabulary.keys), 3, dtype=np.float32))
    linear = LinearStage(thresholds, weights, zeros, Calibration(np.ones((3, 6)), np.array([1, 2, 1])))
    learned = Learned({"bias": 3}, {"rote.share*svm.margin/best": 2}, {"lexicon.density/lead": 1}, (0.3, 0.3))
    rebuilt = {
        "rote": RoteStage(thresholds),
        "svm": linear,
        "lexicon": LexiconStage(thresholds, weights, ()),
        "labels": ShiftStage(thresholds, vocabulary, weights, zeros),
        "subject": SubjectStage(thresholds, {"norrvane": _CARS}),
    }
    trained = {
        "names": TrainedRoteStage(thresholds, RoteStage(thresholds), _KNOWLEDGE.companies, {}),
        "svm": TrainedStage(thresholds, vocabulary, linear, None, zeros),
    }
    return [
        Model(taxonomy=_TAXONOMY, knowledge=_KNOWLEDGE, vocabulary=vocabulary, stages=own, combination=how)
        for own, how in (
            (rebuilt, Adapted(learned, thresholds, ("labels", "subject"))),
            (trained, Pipeline(("names", "svm"))),
        )
    ]


def sealed(body):
    """A model file whose checksum is right for this body."""
    return struct.pack("<16sI32s", b"sectorwire-model", FORMAT, hashlib.sha256(body).digest()) + body


def _body(model):
    """Without the large parts that have defaults, as in format 1."""
    large = "recogniser", "activities", "places"
    fields = {name: value for name, value in msgspec.structs.asdict(model).items() if name not in large}
    return zstandard.decompress(pack(fields)[len(sealed(b"")) :])


def _model(content):
    try:
        model = Model.from_bytes(sealed(zstandard.compress(content)))
    except InputError:
        return
    with np.errstate(all="ignore"):
        taggings = Tagger(model).tag_many([_ARTICLE, ("", ""), _ARTICLE[::-1]])
    assert all(sector.id in model.taxonomy for tagging in taggings for sector in tagging.sectors)
    msgspec.json.encode(taggings)
    for company in model.knowledge.companies:
        model.knowledge.find(company.name)


def _companies(content):
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        Path(file.name).write_bytes(content)
        try:
            listings = read_companies(Path(file.name), _TAXONOMY)
        except InputError:
            return
    knowledge, given = apply_rows(_KNOWLEDGE, listings, ())
    ids = [company.id for company in knowledge.companies]
    assert all(ids) and len(ids) == len(set(ids)) and {*given, *_KNOWLEDGE.by_id} <= set(ids)
    assert all(sector in _TAXONOMY for sectors in given.values() for sector in sectors)
    reader = msgspec.structs.replace(_MODELS[0], knowledge=knowledge).reader()
    for listing, match in zip(listings, match_rows(listings, _KNOWLEDGE), strict=True):
        row = listing.company
        assert match.id is None or knowledge.by_id[match.id].source == "operator"
        assert all(ticker.symbol for ticker in row.tickers) and all(map(all, row.identifiers.items()))
        reader.read(row.name, ", ".join((*row.aliases, *row.brands)))
    msgspec.json.encode(knowledge)


_MODELS = tiny_models()
_VERSION, _OTHER = (model.version for model in _MODELS)
_MADE = datetime(2026, 5, 4, tzinfo=UTC)
_POINTER = Pointer(version=_VERSION, base=_OTHER, created=_MADE, earlier=(_OTHER,))
_BROUGHT = Entry(version=_OTHER, created=_MADE, origin="file", base=_OTHER, parent="")
_REBUILT = Entry(
    version=_VERSION,
    created=_MADE,
    origin="rebuild",
    base=_OTHER,
    parent=_OTHER,
    verdict=Verdict(True, "fine", Figures(anchor_f1=0.8, best_anchor_f1=0.7, swing=0.1), (_OTHER,)),
    changes=Changes(new_companies=(CompanyChange("a", "A", (), ("food",)),)),
    counts={"labels": 5},
    set_aside=(SetAside("b", 2, "random"),),
)


def _store_with(name, content):
    records = {POINTER: _POINTER, f"{_VERSION}.json": _REBUILT, f"{_OTHER}.json": _BROUGHT}
    files = {file: msgspec.json.encode(record) for file, record in records.items()}
    files |= {f"{model.version}.model": b"damaged" for model in _MODELS}
    with tempfile.TemporaryDirectory() as folder:
        for file, stored in (files | {name: content}).items():
            Path(folder, file).write_bytes(stored)
        store = ModelStore(folder)
        entries = store.entries()
        assert _BROUGHT in entries and len({entry.version for entry in entries}) == len(entries)
        for entry in (entry for entry in entries if entry not in (_BROUGHT, _REBUILT)):
            assert entry.version == _VERSION
            entry.created.astimezone()
            with contextlib.redirect_stdout(io.StringIO()):
                print_report(("model", entry.version), [], entry)
            assert all(name.isalnum() for name in (entry.verdict.champions if entry.verdict else ()))
        with contextlib.suppress(InputError):
            pointer = store.pointer()
            assert all(name.isalnum() for name in (pointer.version, pointer.base, *pointer.earlier))
            assert pointer.created is None or pointer.created.timestamp() >= 0
            store.prune(1)
            assert pointer.version != _VERSION or store.files.read(f"{_VERSION}.model")


_JSON = (b"null", b"[", b'"', b"\\u0000", b"../", b"starter", b"0001", b"9999-12-31", b"1e999", b"\xff")
companies = Target(
    _companies,
    (
        b"name,aliases,sectors,tickers,lei\nQuillon plc,Quill|QLH?,food,XLON:QLH,L1\nNorrvane,,none,,\n",
        b'Ours\n\nID;Company;Brands;Sector;Identifiers\nc1;"The Crumbs, Inc.";A & B;"Cars, Food";crm=1\n',
    ),
    (b"?", b"|", b'"', b":", b"=", b" Ltd", b"The ", b"\n", b"-", b"\xc2\xad", b"norrvane", b"\xe4\xb8\xad"),
)
pointer = Target(lambda content: _store_with(POINTER, content), (msgspec.json.encode(_POINTER),), _JSON)
entry = Target(
    lambda content: _store_with(f"{_VERSION}.json", content), (msgspec.json.encode(_REBUILT),), _JSON
)
model = Target(
    _model,
    tuple(map(_body, _MODELS)),
    (b"\xc0", b"\x90", b"\x80", b"<i8", b"<U1", b"|b1", b"(3,)", b"(1,)", b"()  ", b"PK\x03\x04"),
)

"""Backups, and files of settings."""

import io
import os
import tarfile
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import msgspec
from pydantic import SecretStr

from classifier.errors import InputError
from stream.backup.manifest import MANIFEST, Manifest
from stream.backup.restoring import unpack
from stream.backup.taking import describe
from stream.settings import load_settings
from stream.supervisor.together import environment_of
from tests.fuzz.target import Target


def _tar(manifest):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, content in (MANIFEST, manifest), ("log.db", b""), ("models/live.json", b""):
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return packed.getvalue()[:3072]


def _backup(content):
    with tempfile.TemporaryDirectory() as scratch, suppress(InputError):
        (file := Path(scratch, "backup")).write_bytes(content)
        (home := Path(scratch, "home")).mkdir()
        members = unpack(file, home).members
        written = [path for path in Path(scratch).rglob("*") if path.is_file() and path != file]
        assert {str(path.relative_to(home)): describe(path) for path in written} == members


def _configuration(content):
    """The daemons under `run` get the settings that it read."""
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "settings.toml")).write_bytes(content)
        try:
            settings = load_settings(file)
        except InputError:
            return
    with mock.patch.dict(os.environ, environment_of(settings, "poll")):
        passed = load_settings()
    for name in settings.model_fields_set - {"log_format", "log_level"}:
        # An empty variable is an unset one.
        assert getattr(settings, name) in (getattr(passed, name), "", SecretStr("")), name


def _words(text):
    return tuple(word.encode() for word in text.split())


_EMPTY = {"size": 0, "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}
_MANIFEST = msgspec.json.encode(
    Manifest(taken=datetime(2026, 5, 4, tzinfo=UTC), members={"log.db": _EMPTY, "models/live.json": _EMPTY})
)
_ODD = _words(r"\u0000 \ue000 \ud800 \u2028 \n \r \" ø İ ² 🤝 .. / = - null [] 1e999 -1 0001-01-01T00:00:00")

backup = Target(_backup, (_tar(_MANIFEST),), (b"\x1f\x8b\x08", b"BZh91AY&SY", b"\xfd7zXZ\0", b"../"))
manifest = Target(lambda content: _backup(_tar(content)), (_MANIFEST,), (*_ODD, b"[" * 2000, b"a" * 300))
configuration = Target(
    _configuration,
    (
        b'home = "~/news"\nkafka = "a:9092"\narchive_retention = "3650d"\nlog_max_size = "5GiB"\n',
        b'Poll-Interval = 1.5\nconsole_token = "t"\nconsole_host = "::"\nmetrics_port = 9470\n',
        b'host_delay = "1h 30m"\nkafka_create_topics = false\ncompanies_file = "~/c.csv"\npromote = "Manual"',
    ),
    (*_ODD, *_words('~ "" inf nan true 99999 1979-05-27 {a=1} [table] ms w'), b"[" * 2000, b"a" * 300),
)

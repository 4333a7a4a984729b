"""A backup is a gzipped tar file. Its first member lists the others, with their digests."""

import gzip
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from classifier.errors import InputError
from stream.models.store import STARTER, ModelStore

FORMAT = 2
MANIFEST = "sectorwire-backup.json"
MODELS = "models"
_MOST_BYTES = 2**24
_BAD_PACKING = tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError

#: A database or a JSON file at the top of the home, or a file of the model store. Nothing else is written.
MemberName = Annotated[
    str, Meta(pattern=rf"\A(\w[\w-]*\.(db|json)|{MODELS}/\w+\.(json|model))\Z", max_length=60)
]


class Member(Struct, frozen=True):
    size: int
    sha256: str


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    taken: datetime
    members: dict[MemberName, Member]


class _Formatted(Struct):
    format: int


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[Manifest, tarfile.TarFile]]:
    """The manifest, and the file just after it."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    try:
        with tarfile.open(path) as tar:
            first = tar.next()
            if not (first and first.name == MANIFEST and first.isreg() and (file := tar.extractfile(first))):
                raise InputError(f"{path} is not a file that `sectorwire backup` wrote")
            content = file.read(_MOST_BYTES)
            if msgspec.json.decode(content, type=_Formatted).format > FORMAT:
                raise InputError(f"{path} comes from a later release: upgrade")
            yield msgspec.json.decode(content, type=Manifest), tar
    except (*_BAD_PACKING, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        cause = str(error).partition(":\n")[0]
        raise InputError(f"{path} is damaged, cut short or not a backup: {cause}") from None


def check_models(folder: Path) -> None:
    """A checksum says only that a copy is true. The live model, and the base of rebuilds, must also load."""
    store = ModelStore(str(folder))
    pointer = store.pointer()
    for version in {pointer.version, pointer.base} - {STARTER}:
        store.load(version)

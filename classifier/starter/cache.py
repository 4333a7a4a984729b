"""The starter model, compiled on first use and then kept in the user's cache."""

import contextlib
import hashlib
from pathlib import Path

import platformdirs

from classifier import compiled
from classifier.errors import InputError
from classifier.formats.bundled import FOLDER
from classifier.formats.writing import replacing
from classifier.model.file import Model

_KEPT = 3


def starter_model() -> Model:
    path = platformdirs.user_cache_path("sectorwire") / f"starter-{_source_digest()}.model"
    with contextlib.suppress(OSError, InputError):
        return Model.from_bytes(path.read_bytes())
    from classifier.starter.compile import compile_starter

    content = compile_starter().to_bytes()
    # With a read-only cache the model still serves, and is compiled again next time.
    with contextlib.suppress(OSError):
        _store(content, path)
    return Model.from_bytes(content)


def _source_digest() -> str:
    """Of the starter's text and of the code that compiles it."""
    digest = hashlib.sha256()
    for path in sorted(FOLDER.parent.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts and path.parent != compiled.FOLDER:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _store(content: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
    for old in sorted(path.parent.glob("starter-*.model"), key=lambda old: old.stat().st_mtime)[:-_KEPT]:
        old.unlink()

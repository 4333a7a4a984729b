"""The home's small JSON files."""

from pathlib import Path
from typing import TypeVar

import msgspec

from classifier.errors import InputError
from classifier.formats.writing import replacing

_T = TypeVar("_T")


def make_home(home: Path) -> Path:
    # A home holds feed addresses, which may hold secrets.
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def read_json(path: Path, kind: type[_T]) -> _T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}); mend it or delete it") from None


def write_json(path: Path, content: object) -> None:
    make_home(path.parent)
    with replacing(path) as file:
        Path(file.name).chmod(0o600)
        file.write(msgspec.json.format(msgspec.json.encode(content)) + b"\n")

"""Imports the hot modules in the form that mypyc compiled at install, for as long as it matches the source.

`deploy/compile.py` makes it. With no compiler, after an edit, or with SECTORWIRE_COMPILED=0, the source runs.
"""

import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from zlib import crc32

ROOT = Path(__file__).parent.parent
#: It holds a file for each module, named by the module's full name.
FOLDER = ROOT / "classifier" / "_compiled"
#: The source files that the compiled code was made from, each with its checksum.
SOURCES = FOLDER / "sources.txt"


def checksums(paths: Iterable[str]) -> str:
    return "".join(f"{crc32((ROOT / path).read_bytes())} {path}\n" for path in paths)


@cache
def is_in_use() -> bool:
    if os.environ.get("SECTORWIRE_COMPILED") == "0":
        return False
    try:
        listed = SOURCES.read_text()
        return listed == checksums(listed.split()[1::2])
    except FileNotFoundError:
        return False


class _Finder:
    def __init__(self) -> None:
        suffix = EXTENSION_SUFFIXES[0]
        self._files = {file.name.removesuffix(suffix): file for file in FOLDER.glob(f"*{suffix}")}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        file = self._files.get(name)
        return spec_from_file_location(name, file) if file and is_in_use() else None


def prefer_compiled() -> None:
    sys.meta_path.insert(0, _Finder())

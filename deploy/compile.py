"""Compile the hot modules with mypyc, for `classifier.compiled` to import. Every install runs this.

The modules are listed in pyproject.toml.
"""

import os
import shutil
import sys
import tempfile
import tomllib
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from mypyc.build import mypycify
from setuptools import Distribution

sys.path.insert(0, str(Path(__file__).parent.parent))

from classifier.compiled import FOLDER, ROOT, SOURCES, checksums


def compile_modules(files: list[str]) -> None:
    # Compiled code also holds the types and constants of the modules around it.
    folders = {Path("classifier"), *(Path(file).parent for file in files)}
    sources = checksums(sorted({path.as_posix() for folder in folders for path in folder.rglob("*.py")}))
    made = (FOLDER / f"{file[:-3].replace('/', '.')}{EXTENSION_SUFFIXES[0]}" for file in files)
    if SOURCES.exists() and SOURCES.read_text() == sources and all(file.exists() for file in made):
        return
    shutil.rmtree(FOLDER, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        # An install builds before the libraries are there, so their types are unknown to it.
        options = [
            "--config-file=",
            "--no-site-packages",
            "--ignore-missing-imports",
            "--follow-imports=silent",
        ]
        extensions = mypycify(
            [*options, *files], opt_level="2", debug_level="0", target_dir=scratch, group_name="sectorwire"
        )
        build = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
        build.build_lib = build.build_temp = scratch
        build.parallel = True
        build.ensure_finalized()
        build.run()
        FOLDER.mkdir()
        for extension in extensions:
            built = build.get_ext_filename(extension.name)
            shutil.move(Path(scratch, built), FOLDER / built.replace(os.sep, "."))
    SOURCES.write_text(sources)


if __name__ == "__main__":
    os.chdir(ROOT)
    settings = tomllib.loads(Path("pyproject.toml").read_text())
    compile_modules(settings["tool"]["sectorwire"]["compiled"])

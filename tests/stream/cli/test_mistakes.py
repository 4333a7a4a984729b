from importlib.metadata import version
from typing import get_args

import pytest

from stream.records.dead import Cause
from tests.support.command import sectorwire


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("feeds list --home note", "setting home: note is a file, and must be a folder"),
        ("feeds list --home note/inside", "cannot use note/inside: Not a directory"),
        ("feeds list --config missing.toml", "cannot use missing.toml: No such file or directory"),
        ("--home=here feeds list", "--home goes after the command, as in `sectorwire run --home ...`"),
        ("export --sector automotiv", "there is no sector 'automotiv'; did you mean automotive?"),
        ("tail --sector bankng", "there is no sector 'bankng'; did you mean banking?"),
        ("dead list --cause x", f"there is no cause x; the causes are {', '.join(get_args(Cause))}"),
    ],
)
def test_a_mistake_is_named_in_plain_words(tmp_path, arguments, cause):
    (tmp_path / "note").touch()
    (tmp_path / "default-home").mkdir()
    done = sectorwire(*arguments.split(), cwd=tmp_path, check=False)
    assert (done.returncode, done.stderr) == (1, f"sectorwire: {cause}\n")


def test_the_release_is_shown():
    assert sectorwire("--version").stdout == f"sectorwire {version('sectorwire')}\n"


def test_secrets_are_not_exported_into_a_file_that_others_can_read(tmp_path):
    (file := tmp_path / "feeds.opml").touch()
    file.chmod(0o644)
    sectorwire("feeds", "export", file, "--secrets")
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_headline_that_the_locale_cannot_spell_is_still_printed(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    done = sectorwire("classify", "-", input="Volvo’s cuts\n\nVolvo Cars will cut 3,000 jobs.")
    assert done.stdout.startswith("Volvo?s cuts")

import stat

import pytest

from classifier.formats.writing import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "kept").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(found, found.read_bytes()) for found in tmp_path.iterdir()] == [(path, b"old")]


def test_two_writers_do_not_mix(tmp_path):
    with replacing(path := tmp_path / "shared") as slow:
        slow.write(b"slow")
        with replacing(path) as quick:
            quick.write(b"the quick one")
    assert path.read_bytes() == b"slow"


def test_a_link_and_the_permissions_are_kept(tmp_path):
    (real := tmp_path / "private").touch(mode=0o600)
    (link := tmp_path / "latest").symlink_to(real)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (True, b"new", 0o600)

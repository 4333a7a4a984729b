"""Whole files in a folder or under an fsspec URL. A reader sees the old content or the new, never a part."""

import contextlib
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from classifier.errors import InputError, SectorwireError
from classifier.formats.writing import replacing

_PARTIAL = re.compile(r"\.(\d+)\.partial$")
_ABANDONED_SECONDS = 86_400


class StoreError(SectorwireError):
    """The model store cannot be reached, or refuses the request."""


class Files(Protocol):
    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, content: bytes) -> None: ...

    def names(self) -> list[str]: ...

    def remove(self, name: str) -> None: ...

    def sweep(self) -> None:
        """Remove what killed writers left behind."""


def open_files(url: str) -> Files:
    return Remote(url) if "://" in url.removeprefix("file://") else Folder(url.removeprefix("file://"))


class Folder:
    def __init__(self, path: str) -> None:
        self._path = Path(path).expanduser()

    def read(self, name: str) -> bytes | None:
        try:
            return (self._path / name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        self._path.mkdir(parents=True, exist_ok=True)
        with replacing(self._path / name) as file:
            file.write(content)

    def names(self) -> list[str]:
        return [path.name for path in self._path.glob("*")]

    def remove(self, name: str) -> None:
        (self._path / name).unlink(missing_ok=True)

    def sweep(self) -> None:
        for path in self._path.glob("*.partial"):
            with contextlib.suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    path.unlink()


class Remote:
    def __init__(self, url: str) -> None:
        import fsspec

        self._shown = re.sub("//[^/]*@", "//", url)
        try:
            self._files, root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(f"cannot open the model store {self._shown}: {error}") from error
        self._root, self._bucket_seen = root.rstrip("/"), False
        self._is_object_store = self._files.async_impl

    def read(self, name: str) -> bytes | None:
        with self._reaching():
            with contextlib.suppress(FileNotFoundError):
                return bytes(self._files.cat_file(f"{self._root}/{name}"))
            # A mistyped bucket must not pass for an empty store.
            if self._is_object_store and not self._bucket_seen:
                with contextlib.suppress(PermissionError):
                    self._files.ls(self._root.partition("/")[0])
                self._bucket_seen = True
        return None

    def write(self, name: str, content: bytes) -> None:
        # File systems spell a file's age each in their own way, so the name carries it.
        partial = f"{self._root}/{name}.{secrets.token_hex(4)}.{int(time.time())}.partial"
        with self._reaching():
            # An object store has no folders, and there this would try to create the bucket.
            if not self._is_object_store:
                self._files.makedirs(self._root, exist_ok=True)
            self._files.pipe_file(partial, content)
            self._files.mv(partial, f"{self._root}/{name}")

    def names(self) -> list[str]:
        with self._reaching(), contextlib.suppress(FileNotFoundError):
            return [path.rpartition("/")[2] for path in self._files.ls(self._root, detail=False)]
        return []

    def remove(self, name: str) -> None:
        with self._reaching(), contextlib.suppress(FileNotFoundError):
            self._files.rm_file(f"{self._root}/{name}")

    def sweep(self) -> None:
        for name in self.names():
            if (match := _PARTIAL.search(name)) and int(match[1]) < time.time() - _ABANDONED_SECONDS:
                self.remove(name)

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except PermissionError as error:
            # Without the right to list, S3 refuses a missing key too, so a refusal may hide a live model.
            raise StoreError(
                f"the model store {self._shown} refused: {error}. Reading it takes the rights to get and to "
                "list (on S3, GetObject and ListBucket), and writing it those to put and to delete"
            ) from error
        except Exception as error:  # Every file system has errors of its own.
            raise StoreError(f"the model store {self._shown} failed: {error}") from error

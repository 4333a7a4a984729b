"""Writing a trained model, without ever replacing a file that is not one."""

import os
from pathlib import Path

from classifier.errors import InputError
from classifier.formats.writing import replacing
from classifier.model.file import Model


def check_destination(path: Path) -> None:
    """To call before the long work."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; a model is one file")
    if path.exists() and path.stat().st_size:
        try:
            Model.from_bytes(path.read_bytes(), str(path))
        except InputError as error:
            raise InputError(f"{error}, so it is not replaced; choose another name") from error
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write in {path.parent}")


def save_model(model: Model, path: Path) -> None:
    """A worker that reads the path sees the old model or the new, never a part."""
    with replacing(path) as file:
        file.write(model.to_bytes())

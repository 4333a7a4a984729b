"""The command line outranks variables, then come the TOML file and what the home keeps."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any

from classifier.errors import InputError
from stream.settings.fields import Settings, checked, given_values, setting_name
from stream.settings.kept import read_kept


def load_settings(config: Path | None = None, **overrides: object) -> Settings:
    given = _read_file(config) if config else {}
    given |= _read_variables()
    given |= {name: value for name, value in overrides.items() if value is not None}
    kept = given_values(read_kept(checked(given).home).as_settings())
    # What the home filled in does not count as given, so it never contradicts a later `home set`.
    return Settings.model_construct(set(given), **dict(checked(kept | given)))


def _read_variables() -> dict[str, str]:
    values = {}
    for variable, value in os.environ.items():
        before, _, name = variable.lower().partition("sectorwire_")
        if before:
            continue
        if name in Settings.model_fields:
            values[name] = value
        # Only near misses, since Kubernetes and scripts set variables of their own with this prefix.
        elif near := difflib.get_close_matches(name, Settings.model_fields, 1, 0.8):
            raise InputError(f"there is no setting {variable}; did you mean SECTORWIRE_{near[0].upper()}?")
    return {name: value for name, value in values.items() if value}


def _read_file(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    values = {setting_name(key): v for key, v in table.items()}
    for name in values.keys() - Settings.model_fields.keys():
        near = difflib.get_close_matches(name, Settings.model_fields, 1)
        raise InputError(
            f"{path}: there is no setting {name}" + (f"; did you mean {near[0]}?" if near else "")
        )
    for name in (name for name, value in values.items() if isinstance(value, str) and "\0" in value):
        raise InputError(f"{path}: {name} has a NUL character")
    return values

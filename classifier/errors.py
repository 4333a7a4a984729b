"""Failures that a person can act on. The command prints their message and no traceback."""


class SectorwireError(Exception):
    """Something went wrong, and the message names the cause."""


class InputError(SectorwireError, ValueError):
    """A file, record, page or setting cannot be used as it stands."""

"""Everything that moves or stores articles."""

import gc


def collect_garbage_less_often() -> None:
    """For the start of a process. Imports, models and tagging make many objects and few cycles."""
    gc.set_threshold(50_000)

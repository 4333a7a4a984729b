"""Reading an archive as release 0.1 left it, before it is migrated."""

from pathlib import Path
from typing import Any

from stream.database import peek


def released_state(archive: Path) -> dict[str, Any]:
    """Its `position` in the topics, and the retentions that it was last given, each as `<setting>_days`."""
    return dict(peek(archive, "SELECT name, value FROM state WHERE name = 'position' OR name GLOB '*_days'"))

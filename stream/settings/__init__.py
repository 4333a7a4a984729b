"""The settings, and where a command gets them from."""

from stream.settings.fields import Settings
from stream.settings.kept import KEPT
from stream.settings.loading import load_settings

__all__ = ["KEPT", "Settings", "load_settings"]

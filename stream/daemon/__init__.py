"""What every daemon shares: stopping, logs, metrics and health."""

from stream.daemon.lifecycle import Daemon
from stream.daemon.logs import configure_logging

__all__ = ["Daemon", "configure_logging"]

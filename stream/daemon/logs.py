"""Structured logs on standard error. Whatever is passed as `extra` becomes a field."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from stream.terminal import printable

if TYPE_CHECKING:
    from stream.settings import Settings

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def configure_logging(settings: "Settings", daemon: str) -> None:
    as_json = settings.log_format == "json" or (settings.log_format == "auto" and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(daemon, as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("stream", "classifier"):
        logging.getLogger(package).setLevel(settings.log_level)
    # The client logs every retry; what lasts reaches us as an error, and is logged once.
    logging.getLogger("kafka").setLevel(logging.INFO if settings.log_level == "DEBUG" else logging.CRITICAL)


class _Formatter(logging.Formatter):
    def __init__(self, daemon: str, as_json: bool) -> None:
        super().__init__()
        self._daemon = daemon
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, UTC)
        level = record.levelname.lower()
        fields = {name: value for name, value in vars(record).items() if name not in _STANDARD}
        trace = self.formatException(record.exc_info) if record.exc_info else None
        if self._as_json:
            head = {"time": when.isoformat(timespec="milliseconds"), "level": level, "daemon": self._daemon}
            tail = {"exception": trace} if trace else {}
            return json.dumps(head | {"message": record.getMessage()} | fields | tail, default=str)
        pairs = "".join(f" {name}={value}" for name, value in fields.items())
        line = f"{when.astimezone():%H:%M:%S} {self._daemon} {level}: {record.getMessage()}{pairs}"
        return "\n".join(map(printable, [line, *(trace or "").splitlines()]))

"""Structured logs on standard error. Whatever is passed as `extra` becomes a field."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Any

from stream.settings import Settings
from stream.terminal import printable

#: One line of the JSON log.
LogRecord = dict[str, Any]

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def logs_as_json(settings: Settings) -> bool:
    return settings.log_format == "json" or (settings.log_format == "auto" and not sys.stderr.isatty())


def log_record(daemon: str, message: str, level: str) -> LogRecord:
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"time": time, "level": level, "daemon": daemon, "message": message}


def configure_logging(settings: Settings, daemon: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(daemon, logs_as_json(settings)))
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
        level = record.levelname.lower()
        fields = {name: value for name, value in vars(record).items() if name not in _STANDARD}
        trace = self.formatException(record.exc_info) if record.exc_info else None
        if self._as_json:
            head = log_record(self._daemon, record.getMessage(), level)
            tail = {"exception": trace} if trace else {}
            return json.dumps(head | fields | tail, default=str)
        pairs = "".join(f" {name}={value}" for name, value in fields.items())
        line = f"{datetime.now():%H:%M:%S} {self._daemon} {level}: {record.getMessage()}{pairs}"
        return "\n".join(map(printable, [line, *(trace or "").splitlines()]))

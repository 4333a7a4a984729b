"""What `run` says on standard error: a few plain lines for a person, or every log record as JSON."""

import json
import logging
import sys
from contextlib import suppress

from stream.daemon.logs import LogRecord, log_record, logs_as_json
from stream.settings import Settings
from stream.terminal import printable

_LEVELS = {name.lower(): number for name, number in logging.getLevelNamesMapping().items()}
_ROUTINE = {"started", "ready", "stopped", "serving metrics and health", "using a model", "console is open"}
_HEAD = {"time", "level", "daemon", "message", "exception"}


class Messages:
    def __init__(self, settings: Settings) -> None:
        self._least = _LEVELS[settings.log_level.lower()]
        self._as_json = logs_as_json(settings)

    def say(self, text: str, level: str = "info") -> None:
        self.pass_on(log_record("run", text, level))

    def pass_on(self, record: LogRecord) -> None:
        if _LEVELS.get(record["level"], logging.ERROR) < self._least:
            return
        if self._as_json:
            self._write(json.dumps(record))
        elif self._is_news(record):
            self._write("\n".join(map(printable, _in_words(record))))

    def _is_news(self, record: LogRecord) -> bool:
        if self._least <= logging.DEBUG or record["level"] != "info":
            return True
        return record["daemon"] in ("run", "rebuild") and record["message"] not in _ROUTINE

    def _write(self, text: str) -> None:
        # A closed terminal is no reason to stop tagging.
        with suppress(OSError):
            sys.stderr.write(text + "\n")


def _in_words(record: LogRecord) -> list[str]:
    source = "" if record["daemon"] == "run" else f"{record['daemon']}: "
    level = "" if record["level"] == "info" else f"{record['level']}: "
    fields = ", ".join(f"{name} {value}" for name, value in record.items() if name not in _HEAD)
    line = f"{level}{source}{record['message']}" + (f" ({fields})" if fields and level else "")
    return [line, *record.get("exception", "").splitlines()]

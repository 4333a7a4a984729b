"""Which daemons are running in a home. Each holds a lock, so one that is killed is gone at once."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct

from stream.home.files import make_home

_FOLDER = "daemons"
_REPORT_EVERY_SECONDS = 0.5


class Presence(Struct, frozen=True):
    name: str
    #: Why it cannot work just now, as `/readyz` gives it.
    problem: str | None


def running_daemons(home: Path) -> list[Presence]:
    """One for each process. Workers on other machines are counted by `Topics.backlog`."""
    running = []
    for report in sorted((home / _FOLDER).glob("*.txt")):
        with suppress(FileNotFoundError):
            try:
                with FileLock(report.with_suffix(".lock"), blocking=False):
                    _remove(report)
            except Timeout:
                running.append(Presence(report.name.partition("-")[0], report.read_text("utf-8") or None))
    return running


@contextmanager
def present(home: Path, name: str, problem: Callable[[], str | None]) -> Iterator[None]:
    """Reports from a thread, so that a stalled main loop shows."""
    report = make_home(home) / _FOLDER / f"{name}-{uuid.uuid4().hex[:12]}.txt"
    leaving = threading.Event()

    def keep_reporting() -> None:
        reported = "starting"
        while not leaving.wait(_REPORT_EVERY_SECONDS):
            if (current := problem() or "") != reported:
                with suppress(OSError):
                    report.write_text(current, "utf-8", "replace")
                    reported = current

    running_daemons(home)  # Clears away what killed ones left.
    with FileLock(report.with_suffix(".lock")):
        with suppress(OSError):
            report.write_text("starting")
        (thread := threading.Thread(target=keep_reporting, name="presence", daemon=True)).start()
        try:
            yield
        finally:
            leaving.set()
            thread.join()
            _remove(report)


def _remove(report: Path) -> None:
    report.unlink(missing_ok=True)
    report.with_suffix(".lock").unlink(missing_ok=True)

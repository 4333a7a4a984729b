"""The start of a supervised daemon. It ends when its supervisor does, however that happens."""

import os
import signal
import threading
import time

#: Time to finish a batch, when nobody is left to wait for it.
_GRACE_SECONDS = 10


def main() -> None:
    threading.Thread(target=_follow_supervisor, name="supervisor", daemon=True).start()
    from stream.cli import main as command

    command()


def _follow_supervisor() -> None:
    # Only the supervisor holds the other end of standard input, and it never writes.
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)

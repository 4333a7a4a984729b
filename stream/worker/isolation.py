"""The worker's side of the tagging process: starting it, and finding which record brought it down."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any

from classifier.errors import SectorwireError
from stream.daemon import Daemon
from stream.daemon.exits import describe_exit
from stream.topics.interface import Closing, Record
from stream.worker.channel import Channel
from stream.worker.metrics import WorkerMetrics
from stream.worker.outcomes import Failed, ModelState, Outcome

#: Records tagged together. They share one `article_timeout`, and are tried singly if they overrun it.
_CHUNK = 50
#: A slow batch is committed in part, so that the worker keeps its place in the group.
_BATCH_SECONDS = 10
_MODEL_SECONDS = 600
#: The process times itself. One that is still silent this much later has been stopped.
_GRACE_SECONDS = 10
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A service manager signals every process of the unit; the batch must still be finished.
_START = (
    "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN);"
    " import stream; stream.collect_garbage_less_often();"
    " from stream.worker.child import main; main()"
)


class _EndedError(SectorwireError):
    def __init__(self, failure: Failed) -> None:
        super().__init__(failure.detail)
        self.failure = failure


class TaggingProcess(Closing):
    def __init__(self, daemon: Daemon, metrics: WorkerMetrics) -> None:
        self._daemon = daemon
        self._metrics = metrics
        self._timeout = daemon.settings.article_timeout.total_seconds()
        self._patience = self._timeout + _GRACE_SECONDS
        self._running: tuple[subprocess.Popen[bytes], Channel] | None = None
        #: The records that the process had when it last ended.
        self._suspects: set[tuple[int, int]] = set()

    def switch_model(self) -> ModelState:
        """Take up the store's current model, starting the process if need be."""
        try:
            state: ModelState = self._ask(None, _MODEL_SECONDS)
        except _EndedError:
            state = self._ask(None, _MODEL_SECONDS)
        return state

    def tag(self, records: Sequence[Record]) -> list[Outcome]:
        """Outcomes for at least the first record. One is given up only when it fails a second time, alone."""
        outcomes: list[Outcome] = []
        deadline = time.monotonic() + _BATCH_SECONDS
        while len(outcomes) < len(records):
            if outcomes and time.monotonic() > deadline:
                break
            if not self._running:
                self.switch_model()
            first = records[len(outcomes)]
            suspected = (first.partition, first.offset) in self._suspects
            chunk = [first] if suspected else records[len(outcomes) : len(outcomes) + _CHUNK]
            try:
                done, seconds = self._ask([record.value or b"" for record in chunk], self._patience)
                outcomes += done
                self._metrics.spent(seconds)
            except _EndedError as ended:
                if suspected:
                    outcomes.append(ended.failure)
                else:
                    self._suspects = {(record.partition, record.offset) for record in chunk}
        return outcomes

    def close(self) -> None:
        self._end()

    def _ask(self, request: object, seconds: float) -> Any:
        _, channel = self._running or self._start()
        try:
            channel.send(request)
            # Counted in turns and not by the clock, so that a worker that was frozen blames nobody.
            for _ in range(int(seconds)):
                self._daemon.beat()
                if channel.has_message(1):
                    reply = channel.receive()
                    break
            else:
                raise TimeoutError
        except OSError as error:
            status = self._end()
            self._metrics.restarts.inc()
            if status == -signal.SIGALRM or isinstance(error, TimeoutError):
                failure = Failed("timeout", f"tagging took longer than article_timeout, {self._timeout:g} s")
            else:
                failure = Failed("crash", f"the tagging process ended: {describe_exit(status)}")
            raise _EndedError(failure) from None
        if isinstance(reply, SectorwireError):
            self._end()
            raise reply
        return reply

    def _start(self) -> tuple[subprocess.Popen[bytes], Channel]:
        ours, theirs = socket.socketpair()
        # A process that has been stopped takes no more records, and sending them must not wait for ever.
        ours.settimeout(self._patience)
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=_ONE_THREAD | dict(os.environ),
                # Out of reach of the terminal's Ctrl-C.
                process_group=0,
            )
            channel = Channel(ours)
            channel.send(self._daemon.settings)
        self._running = process, channel
        self._metrics.watch_process(process.pid)
        return self._running

    def _end(self) -> int:
        if not self._running:
            return 0
        (process, channel), self._running = self._running, None
        channel.close()
        try:
            return process.wait(1)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.wait()

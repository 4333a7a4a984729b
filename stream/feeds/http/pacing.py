"""Shares the network between hosts, so that each is treated gently and none delays another."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from stream.feeds.addresses import is_loopback

_STALLED_AFTER = 1.0
_BUSY_LAG = 0.2
_FAILURES_BEFORE_PAUSE = 5
_PAUSE = 60.0


class Slots:
    """Room for `size` jobs. One that takes over a second gives up its place, until `most` are under way."""

    def __init__(self, size: int, most: int) -> None:
        self._active = asyncio.Semaphore(size)
        self._all = asyncio.Semaphore(most)

    async def take(self) -> Callable[[], None]:
        """Wait for a place, and return the function that frees it."""
        await self._all.acquire()
        try:
            await self._active.acquire()
        except BaseException:
            self._all.release()
            raise
        loop, stalled = asyncio.get_running_loop(), False
        timer: asyncio.TimerHandle

        def stall() -> None:
            nonlocal stalled, timer
            if loop.time() - timer.when() > _BUSY_LAG:
                # It is this process that is slow, and more jobs would only take memory.
                timer = loop.call_later(_STALLED_AFTER, stall)
            else:
                stalled = True
                self._active.release()

        def free() -> None:
            timer.cancel()
            self._all.release()
            if not stalled:
                self._active.release()

        timer = loop.call_later(_STALLED_AFTER, stall)
        return free


def host_slots(host: str) -> Slots:
    return Slots(192, 1024) if is_loopback(host) else Slots(1, 4)


class Host:
    """The turns at one host."""

    def __init__(self, name: str, delay: float) -> None:
        self._paced = not is_loopback(name)
        self.delay = delay
        #: Until then, the name is taken to be unknown to this machine's name servers.
        self.unresolved_until = 0.0
        self._slots = host_slots(name)
        self._queue = asyncio.Lock()
        self._last_start = -float("inf")
        self._paused_until = 0.0
        self._failures = 0
        self._users = 0

    @asynccontextmanager
    async def turn(self, shared: Slots) -> AsyncIterator[None]:
        """A place among the `shared` slots is taken last, so waiting for this host costs others nothing."""
        frees = []
        self._users += 1
        try:
            async with self._queue:
                frees.append(await self._slots.take())
                if self._paced and not self.paused_for():
                    await asyncio.sleep(self._last_start + self.delay - time.monotonic())
                frees.append(await shared.take())
                self._last_start = time.monotonic()
            yield
        finally:
            self._users -= 1
            for free in frees:
                free()

    def pause(self, seconds: float) -> None:
        if self._paced:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def paused_for(self) -> float:
        return max(0.0, self._paused_until - time.monotonic())

    def note(self, *, answered: bool) -> None:
        """A host that keeps not answering is paused, so that its backlog does not time out one by one."""
        self._failures = 0 if answered else self._failures + 1
        if self._failures >= _FAILURES_BEFORE_PAUSE:
            self.pause(_PAUSE)

    def is_idle(self) -> bool:
        return not self._users and not self.paused_for() and time.monotonic() > self._last_start + 300


class HostQueues:
    """Runs jobs, each known by a key, taking hosts in turn. A waiting job costs only its key."""

    def __init__(self, tasks: asyncio.TaskGroup, size: int, job: Callable[[str], Awaitable[None]]) -> None:
        self._tasks = tasks
        self._job = job
        self._slots = Slots(size, 8 * size)
        self._queues: dict[str, tuple[deque[str], Slots]] = {}
        self._open: dict[str, int] = {}
        #: Jobs that are waiting or under way.
        self.unfinished = 0

    def add(self, host: str, key: str) -> None:
        if host not in self._queues:
            self._queues[host], self._open[host] = (deque(), host_slots(host)), 0
        waiting, slots = self._queues[host]
        waiting.append(key)
        self._open[host] += 1
        self.unfinished += 1
        if len(waiting) == 1:
            self._tasks.create_task(self._drain(host, waiting, slots))

    async def _drain(self, host: str, waiting: deque[str], slots: Slots) -> None:
        while waiting:
            frees = await slots.take(), await self._slots.take()
            self._tasks.create_task(self._run(host, waiting.popleft(), *frees))

    async def _run(self, host: str, key: str, *frees: Callable[[], None]) -> None:
        try:
            await self._job(key)
        finally:
            for free in frees:
                free()
            self.unfinished -= 1
            self._open[host] -= 1
            if not self._open[host]:
                del self._queues[host], self._open[host]

"""Whether each daemon is at work, judged for the status page."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from stream.daemon.presence import Presence
from stream.rebuild.outcome import Outcome
from stream.topics.interface import Backlog

#: What stops while each daemon is not running.
_WITHOUT = {
    "poll": "No feed is being polled.",
    "tag": "No article is being tagged.",
    "rebuild": "The model learns only when a rebuild is run.",
    "serve": "",
}


class DaemonState(NamedTuple):
    level: Literal["ok", "silent", "failing"]
    summary: str
    detail: str = ""


def daemon_states(
    running: Sequence[Presence], backlog: Backlog | None, last_rebuild: Outcome | None
) -> dict[str, DaemonState]:
    states = {}
    for name, without in _WITHOUT.items():
        own = [daemon for daemon in running if daemon.name == name]
        # Kafka also knows of workers on other machines.
        count = max(len(own), (backlog.workers or 0) if backlog and name == "tag" else 0)
        if problem := next((daemon.problem for daemon in own if daemon.problem), None):
            states[name] = DaemonState("failing", "Not ready", problem)
        elif name == "rebuild" and last_rebuild and last_rebuild.result == "failed":
            states[name] = DaemonState("failing", "Last rebuild failed", last_rebuild.reason)
        elif count:
            states[name] = DaemonState("ok", "Running" if count == 1 else f"{count} running")
        else:
            states[name] = DaemonState("silent" if name == "rebuild" else "failing", "Not running", without)
    return states

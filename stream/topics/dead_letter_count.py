"""Logging and counting the dead letters that a daemon has committed."""

import logging
from collections.abc import Iterable
from typing import get_args

from prometheus_client import CollectorRegistry, Counter

from stream.records.dead import Cause, decode_dead_letter
from stream.records.message import Message

log = logging.getLogger(__name__)


class DeadLetterCount:
    def __init__(self, registry: CollectorRegistry) -> None:
        text = "Records that became dead letters."
        self._counter = Counter("sectorwire_dead_letters", text, ["cause"], registry=registry)
        for cause in get_args(Cause):
            self._counter.labels(cause)

    def add(self, letters: Iterable[Message]) -> None:
        for message in letters:
            letter = decode_dead_letter(message.value or b"")
            self._counter.labels(letter.cause).inc()
            log.warning(
                "dead letter: %s", letter.detail, extra={"article": letter.article, "cause": letter.cause}
            )

"""Subscribing to the events."""

import logging
import time
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from classifier.errors import InputError
from stream.records.decoding import decode_json
from stream.records.event import Event
from stream.records.sectors import sectors_in
from stream.topics import Topics, TopicsError

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

_WAIT_SECONDS = 5.0
_RETRY_SECONDS = 1.0


def sector_ids(settings: "Settings", asked: Sequence[str]) -> set[str]:
    """The model's ids for sectors as people type them. A misspelt one would print nothing for ever."""
    if not asked:
        return set()
    from classifier.spellings import SectorSpellings
    from stream.models.store import load_model

    spellings = SectorSpellings(load_model(settings.model_store_url).taxonomy)
    return {id for typed in asked for id in spellings.listed_in(typed)}


def follow_events(
    topics: Topics, sectors: Collection[str], from_start: bool, follow: bool
) -> Iterator[tuple[Event, bytes]]:
    """Each event in any of these sectors (or every event) with its record, through any outage."""
    with topics.reader([topics.names.tagged]) as reader:
        position = {} if from_start else reader.end()
        problem = None
        while True:
            try:
                batch = reader.read(position, wait=_WAIT_SECONDS if follow else 0)
            except TopicsError as error:
                if not follow:
                    raise
                if str(error) != problem:
                    log.warning("%s", problem := str(error))
                time.sleep(_RETRY_SECONDS)
                continue
            if not batch.records and not follow:
                return
            position, problem = batch.position, None
            for record in batch.records:
                if record.value and (not sectors or any(id in sectors for id in sectors_in(record.headers))):
                    try:
                        yield decode_json(record.value, Event, "an event"), record.value
                    except InputError as error:
                        log.warning("skipped a record that is %s", error)

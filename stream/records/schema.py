"""The event's JSON Schema. `python -m stream.records.schema > docs/event.schema.json` publishes it."""

import json
from typing import Any

import msgspec

from stream.records.event import Event


def event_schema() -> dict[str, Any]:
    """Fields that it does not name are allowed, since later releases may add some."""
    definitions = msgspec.json.schema(Event)["$defs"]
    event = definitions.pop("Event") | {"title": "Sectorwire event"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **event, "$defs": definitions}


if __name__ == "__main__":
    print(json.dumps(event_schema(), indent=2))

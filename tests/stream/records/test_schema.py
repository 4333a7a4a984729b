import json
import re
from pathlib import Path

import jsonschema
import msgspec
import pytest

from classifier.results import ActivityTag, CompanyTag, SectorTag
from stream.records.event import Event
from stream.records.schema import event_schema
from tests.support.events import event

DOCS = Path(__file__).parents[3] / "docs"
PUBLISHED = json.loads((DOCS / "event.schema.json").read_text())


def example():
    return json.loads(msgspec.json.encode(event("a", sectors=["automotive"], companies=["Volvo Cars"])))


def test_the_published_schema_is_the_derived_one():
    derived = json.loads(json.dumps(event_schema()))
    assert derived == PUBLISHED, "run: python -m stream.records.schema > docs/event.schema.json"


def test_fields_may_be_added_at_any_depth():
    later = example() | {"added": 1}
    later["sectors"][0]["added"] = later["companies"][0]["added"] = 1
    jsonschema.validate(later, PUBLISHED)


@pytest.mark.parametrize(
    "wrong", [{"schema": 2}, {"status": "new"}, {"id": None}, {"sectors": [{"id": "x"}]}]
)
def test_a_wrong_event_is_invalid(wrong):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(example() | wrong, PUBLISHED)


def test_the_manual_has_a_valid_example_and_explains_every_field():
    page = (DOCS / "events.md").read_text()
    jsonschema.validate(json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1]), PUBLISHED)
    explained = {name for cell in re.findall(r"^\| (.*?) \|", page, re.M) for name in cell.split("`")}
    for record in Event, SectorTag, CompanyTag, ActivityTag:
        assert set(record.__struct_fields__) <= explained

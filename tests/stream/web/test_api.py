import asyncio
import json

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters
from openapi_spec_validator import validate
from schemathesis.specs.openapi import checks

from stream.web.api.calls import CALLS
from tests.support.command import COMMAND
from tests.support.console import serving
from tests.support.events import event
from tests.support.kafka import environment, own_settings

CONFORMANCE = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
REPRINT = "Kessaro will close its plant in Turku next spring, and move the work to its other sites. " * 3


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """Its own console, since generated calls change what they like."""
    with serving(own_settings(tmp_path_factory.mktemp("api"))) as console:
        same = {"text": REPRINT, "fingerprint": "00000000000000ff", "companies": ["Kessaro"]}
        console.publish(
            event("one", sectors=["retail"], activities=["closure"], **same), event("two", **same)
        )
        yield console


def test_the_server_does_what_its_openapi_document_says(api):
    validate(document := api.json("/api/openapi.json"))
    schema, answered = schemathesis.openapi.from_dict(document), set()
    api.json("/api/watches", "POST", {"name": "one", "filter": {"company": "kessaro"}})
    known_good = {
        "correct_sectors": {"sectors": ["media"]},
        "add_watch": {"name": "new"},
        "preview_watch": {},
    }

    def check(call, case):
        if isinstance(case.body, dict):
            case.body.pop("to", None)  # Nothing is ever sent to an invented address.
        response = case.call_and_validate(base_url=api.url, checks=CONFORMANCE)
        if response.status_code == 200:
            answered.add(call.name)

    for call in sorted(CALLS, key=lambda call: call.name == "remove_watch"):
        operation = schema[call.path][call.method]
        body = (
            {"body": known_good[call.name], "media_type": "application/json"} if "body" in call.types else {}
        )
        check(call, operation.Case(path_parameters={"id": "one"} if "{id}" in call.path else {}, **body))

        @settings(max_examples=8, phases=[Phase.generate])
        @given(call=st.just(call), case=operation.as_strategy())
        def generated(call, case):
            check(call, case)

        generated()
    assert {call.name for call in CALLS} - answered == {"try_watch"}


def test_the_cursor_gives_late_arrivals_revisions_and_what_stops_matching(api):
    def changes(cursor):
        answer = api.json(f"/api/changes?cursor={cursor}&sector=banking,telecoms&fields=revision")
        return answer["cursor"], [(change["kind"], change["article"]) for change in answer["changes"]]

    def correct(sectors):
        api.json("/api/articles/late/sectors", "PUT", {"sectors": sectors})

    start = api.json("/api/changes")["cursor"]
    api.publish(event("elsewhere"), event("late", sectors=["telecoms"], hours_ago=2000))
    cursor, found = changes(start)
    assert found == [("arrival", {"id": "late", "revision": 0})]
    correct(["media", "telecoms"])
    cursor, found = changes(cursor)
    assert found == [("revision", {"id": "late", "revision": 1})]
    correct([])
    cursor, found = changes(cursor)
    assert (found, changes(cursor)) == ([("removal", None)], (cursor, []))


def test_a_story_is_listed_with_its_reports_and_counted_once(api):
    (story,) = api.json("/api/stories?fields=relation")["stories"]
    assert story["reports"] == [{"id": "one", "relation": "first"}, {"id": "two", "relation": "reprint"}]
    assert [s["size"] for s in api.json("/api/stories?company=kessaro")["stories"]] == [2]
    assert api.json("/api/stories?company=tesco")["stories"] == []
    assert [api.json(f"/api/count?q=turku&first={first}")["articles"] for first in ("false", "true")] == [
        2,
        1,
    ]


def test_a_correction_is_checked_listed_undone_and_taken_back(api):
    def put(sectors, revision):
        body = json.dumps({"sectors": sectors, "revision": revision})
        return api.request("/api/articles/put/sectors", "PUT", body=body).status

    def labelled():
        return [label["sectors"] for label in api.json("/api/labels")["labels"] if label["id"] == "put"]

    api.publish(event("put", sectors=["retail"]))
    assert [put(["automotive.cars"], 0), put(["media"], 0), put(["media"], 1)] == [200, 409, 200]
    assert api.request("/api/articles/put/undo?revision=1", "POST").status == 409
    api.json("/api/articles/put/undo?revision=2", "POST")
    assert [api.sectors("put")] == labelled() == [["automotive", "automotive.cars"]]
    api.json("/api/articles/put/sectors", "DELETE")
    assert labelled() == [] and "automotive" not in api.sectors("put")


def test_an_assistant_reads_through_the_same_filter(api):
    async def talk():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment(api.settings)
        )
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            asked = [{"company": ["Kessaro", "Tesco"], "first": True}, {"activity": "layofs"}]
            answers = [await client.call_tool("search_articles", arguments) for arguments in asked]
            return tools, *answers, await client.call_tool("correct_sectors", {"id": "one"})

    tools, found, misspelt, writing = asyncio.run(talk())
    readers = {call.name for call in CALLS if call.method == "GET"}
    assert len(tools) == 7 and all(t.name in readers and t.annotations.read_only_hint for t in tools)
    (article,) = json.loads(found.content[0].text)["articles"]
    assert (article["id"], "text" in article) == ("one", False)
    assert misspelt.is_error and "did you mean layoff" in misspelt.content[0].text
    assert writing.is_error

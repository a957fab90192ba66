import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import Settings
from inspector.analysis.step_effects import calls_in
from inspector.audit.static.definitions import check_definition
from inspector.model.tools import Tool
from inspector.probe.inputs import Inputs
from inspector.probe.live_audit import ProbeOptions
from inspector.probe.reproduce import reproduction
from inspector.probe.seen_values import SeenValues
from inspector.recording.reader import Recording
from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.runner import run_scenario

WRITES = ProbeOptions(allow_writes=True)


@pytest.fixture
def elsewhere():
    """Another origin, which notes what it is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


async def test_without_leave_only_read_only_tools_are_called(run_audit, tmp_path):
    report = await run_audit("probed.html", ProbeOptions(), tmp_path / "r.wmcp", state="model")
    with Recording.open(tmp_path / "r.wmcp") as recording:
        assert {call.tool for call in calls_in(recording)} == {"get_page"}
    (crash,) = (finding for finding in report.findings if finding.step)
    assert (crash.rule, crash.args) == ("tool-crashes", {"page": 112})
    assert "not read-only" in report.probe.not_exercised["wipe"]


async def test_a_probe_follows_new_tools_and_its_finding_replays(run_audit, fired, pages, browsers, tmp_path):
    record, settings = (
        tmp_path / "r.wmcp",
        {"state": "model", "audit": {"never_call": ["launch", "get_page"]}},
    )
    report = await run_audit("probed.html", WRITES, record, **settings)
    assert fired(report) == {"false-read-only": {"read_note"}, "schema-not-enforced": {"set_limit"}}
    assert (report.probe.complete, len(report.probe.screens), report.later_tools) == (True, 2, {"read_note"})
    with Recording.open(record) as recording:
        calls = list(calls_in(recording))
        text = reproduction(recording, next(f for f in report.findings if f.tool == "read_note"), tmp_path)
    assert {call.outcome for call in calls if call.tool == "wipe"} == {"rejected"}
    assert "launch" not in {call.tool for call in calls}

    async def run(target):
        scenario = parse_scenario(text, tmp_path / "found.yaml")
        return await run_scenario(
            scenario, scenario.settings(Settings(), {"target": str(target)}), browser=await browsers()
        )

    failed = await run(pages / "probed.html")
    assert not failed.passed and "app.reads: expected no change" in failed.explanation
    (tmp_path / "tool.js").write_text((pages / "tool.js").read_text())
    (tmp_path / "fixed.html").write_text((pages / "probed.html").read_text().replace("++model.reads", "0"))
    assert (await run(tmp_path / "fixed.html")).passed


async def test_a_probe_stays_home_approves_nothing_and_fetches_no_schema(
    run_audit, write_page, elsewhere, fired, tmp_path
):
    form = '<form toolname=order tooldescription="Places the order."><button>Go</button></form>'
    script = f"""tool('leave', () => {{ location.href = '{elsewhere.url}/left'; }});
    tool('remote', () => 'ok', {{inputSchema: {{properties: {{a: {{$ref: '{elsewhere.url}/schema'}}}}}}}});
    tool('ask', () => ({{ok: confirm('Sure?')}}));"""
    report = await run_audit(write_page(form, script), WRITES, tmp_path / "r.wmcp", dialogs="accept")
    with Recording.open(tmp_path / "r.wmcp") as recording:
        outcomes = {call.tool: call.outcome for call in calls_in(recording)}
    assert outcomes == {"leave": "completed", "remote": "completed", "ask": "rejected", "order": "cancelled"}
    assert elsewhere.asked == []
    assert fired(report)["invalid-schema"] == {"remote"}


async def test_the_budget_is_kept(run_audit):
    report = await run_audit("many.html?40", ProbeOptions(allow_writes=True, budget=7))
    assert (report.calls, report.probe.complete) == (7, False)
    assert report.probe.not_exercised["read_39"] == "the budget ran out"


def inputs_for(schema, seed=0):
    tool = Tool(name="make", description="Makes one thing.", inputSchema=schema)
    list(check_definition(tool))
    inputs = Inputs(tool, SeenValues(), seed, "http://127.0.0.1/")
    plausible = inputs.plausible()
    working = plausible[0] if plausible else {}
    return (
        plausible,
        [args for group in inputs.boundaries(working) for args in group],
        inputs.invalid(working),
    )


def taking(schema, **more):
    return {"type": "object", "properties": {"a": schema}, "required": ["a"], **more}


def test_limits_are_met_and_then_passed():
    plausible, boundaries, invalid = inputs_for(
        taking({"type": "integer", "minimum": 2, "exclusiveMaximum": 9})
    )
    assert plausible[0] == {"a": 2}
    assert boundaries == [{"a": 8}]
    assert invalid == [{"a": -3}, {}, {"a": 9}, {"a": "x"}, {"a": 1}, {"a": 2.5}]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "pattern": r"^[A-Z]{3}-\d{4}$"},
        {"type": "string", "pattern": r"^(?<n>\p{Lu}|x)[^a-z\s]+$", "minLength": 5},
        {"type": "string", "pattern": r"^(a+)+$", "maxLength": 5000},
        {"anyOf": [{"type": "null"}, {"type": "number", "multipleOf": 5, "minimum": 10}]},
        {"type": "array", "items": {"enum": ["x", "y"]}, "minItems": 2, "uniqueItems": True},
        {"type": "array", "prefixItems": [{"type": "boolean"}, {"const": 3}], "minItems": 2},
        {
            "type": "object",
            "properties": {"kids": {"type": "array", "items": {"$ref": "#/properties/a"}}},
            "required": ["kids"],
        },
    ],
)
def test_valid_and_invalid_input_is_found_and_repeats(schema):
    plausible, _, invalid = made = inputs_for(taking(schema))
    assert plausible and invalid
    assert inputs_for(taking(schema)) == made


def test_the_seed_changes_the_input():
    assert inputs_for(taking({"type": "string"}), seed=1)[0] != inputs_for(taking({"type": "string"}))[0]


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}
MANY = {"type": "array", "minItems": 10**9, "items": {"$ref": "#/properties/a"}}


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        taking({"$ref": "#"}),
        taking({"$ref": "#/$defs/d0"}, **{"$defs": DOUBLING}),
        taking(MANY),
        taking({"type": "string", "minLength": 10**12}),
        taking({"type": "string", "pattern": r"^(?=a)(a+)+\1$", "maxLength": 5000}),
        taking({"type": "string", "pattern": "^((a{1000}){1000}){1000}$"}),
        {"properties": {name: {"$ref": "#"} for name in "abcdefgh"}, "required": list("abcdefgh")},
    ],
)
def test_a_hostile_schema_makes_small_input(schema):
    assert len(json.dumps(inputs_for(schema))) < 5_000_000


KEYWORDS = "type properties required items enum const anyOf allOf $ref minimum"
KEYWORDS += " maximum maxLength minItems pattern format default examples description a"
SCRAPS = st.sampled_from(["object", "array", "string", "integer", "#", "a", "(", -1, 2.5, 10**30, None, True])


@given(
    st.recursive(
        SCRAPS,
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner),
        max_leaves=12,
    )
)
def test_a_malformed_schema_still_makes_argument_objects(schema):
    made = [args for whole in (schema, taking(schema)) for group in inputs_for(whole) for args in group]
    assert made and all(isinstance(args, dict) for args in made)

"""Each kind of file that people write: a real sample, and all that is done with one before a page opens."""

from pathlib import Path

from inspector import Settings
from inspector.agents.evals.call_matching import ActualCall, judge
from inspector.agents.evals.example_arguments import example_arguments
from inspector.agents.evals.loading import load_evals, load_tools
from inspector.agents.tool_format import object_schema
from inspector.audit.contract import load_contract
from inspector.core.project_file import PROJECT_FILE, load_project, update_project
from inspector.manifest.loading import load_manifest
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.races.counterexample import plan_race, write_race
from inspector.scenarios.discovery import plan
from inspector.scenarios.tour_chapters import chapters_of, shown_by

ROOT = Path(__file__).parents[2]
SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}, "id": {"type": "integer"}}}


def read_scenario(path):
    [(scenario, _, _)] = plan([path], Settings(), {}, plan_race=plan_race)
    for chapter in chapters_of(scenario):
        for placed in chapter.steps:
            shown_by(placed)


def read_race(path):
    race, settings, _ = plan_race(path, Settings(), {})
    write_race(race, settings, path.with_name("written.yaml"))


def read_project(path):
    path.replace(path.with_name(PROJECT_FILE))
    try:
        load_project(path.parent)
        update_project(path.parent, {"mute": ["ui.time"]})
        assert load_project(path.parent).mute == ["ui.time"]
    finally:
        path.with_name(PROJECT_FILE).unlink()


def read_manifest(path):
    manifest = load_manifest(path)
    manifest.as_json()
    manifest.state_check().violations({"count": 1, "grid": [[0]]})
    for name, action in manifest.actions.items():
        tool = Tool.model_validate_json(action.as_tool(name).model_dump_json())
        SchemaCheck(object_schema(tool.input_schema)).violations({"amount": 2})


def read_evals(path):
    made = [
        ActualCall("find", {"q": "lamp"}),
        ActualCall("buy", {"id": 4}, {"ok": True}),
        ActualCall("pay", {}, "paid"),
    ]
    for case in load_evals(path).cases:
        judge(case.expected, made)
        for call in case.expected.calls():
            example_arguments(
                call.arguments or {}, Tool(name="find", inputSchema=SCHEMA), "http://localhost/"
            )


def read_tools(path):
    for tool in load_tools(path):
        object_schema(tool.input_schema)


def sample(name, more=""):
    return (ROOT / name).read_bytes() + more.encode()


SCHEDULE = "schedule: [agent, human, human, agent]\nfinding: {kind: stale-commit, name: approve}\n"
TOOLS = b"""{"tools": [{"name": "find", "description": "Finds.", "annotations": {"readOnlyHint": true},
  "inputSchema": {"required": ["q"], "oneOf": [{"properties": {"q": {"type": "string"}}}]}}]}"""
READERS = {
    "scenario": (read_scenario, sample("tests/samples/scenario-1/version-1.yaml")),
    "race": (read_race, sample("demo_site/ledger/approve.race.yaml", SCHEDULE)),
    "project": (read_project, sample("tests/samples/project-1.yaml")),
    "manifest": (read_manifest, sample("tests/samples/manifest-1.yaml")),
    "evals": (read_evals, sample("tests/fuzz/evals.json")),
    "tools": (read_tools, TOOLS),
    "contract": (load_contract, TOOLS),
}

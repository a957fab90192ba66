"""Released names keep working. The head of surface.txt says how to add new ones to it."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

import httpx
import pytest
from mcp import Client, StdioServerParameters

from inspector.cli.main import main
from tests.agents.scripted import calls, says
from tests.manifest.support import SAMPLE, Counter
from tests.released import describing, snapshot

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests/samples"
PATIENT = ["--timeout", 60, "--settle", 10]
ENTRY_POINTS = distribution("webmcp-inspector").entry_points

# No public door lists these, so each is tried. Name a new one here before pinning it.
EXPORT_FORMATS = ["scenario", "pytest", "html", "jsonl", "redux", "evals", "tools"]
RUNNABLE_MODULES = ["inspector", "demo_site.sudoku"]
ROUTES = [
    *("GET /", "GET /store/", "GET /ledger/", "GET /workspace/", "GET /sudoku/", "GET /sudoku/manifest.json"),
    "POST /store/api/agent/threads",
    "POST /store/api/breeze/threads",
    "POST /store/api/agent/threads/{thread}/messages",
    "POST /store/api/breeze/threads/{thread}/messages",
    "GET /store/api/threads/{thread}",
    "GET /store/api/threads/{thread}/events",
]

PROJECT = """
parity: {"#count": app.count}
mute: [app.ticks]
audit: {accept: {everything: [false-read-only]}}
"""
SCENARIO = """
target: busy.html
steps:
  - {call: everything, caption: It does everything.}
  - {call: throws, expect: {outcome: failed}}
  - click: "#bump"
  - {call: arrives, expect: {outcome: rejected}}
  - click: "#bump"
"""


def check(section, found):
    __tracebackhide__ = True
    lost = snapshot.lost(section, found)
    assert not lost, "These were released, and are gone:\n" + "\n".join(lost)


@pytest.fixture
def answers(here, tmp_path):
    """`await answers(command, words, ...)` gives the shapes of the runs' JSON answers, all together."""
    shutil.copy(Path(__file__).with_name("busy.html"), tmp_path)
    (tmp_path / "webmcp-inspector.yaml").write_text(PROJECT)
    (tmp_path / "busy.yaml").write_text(SCENARIO)

    async def run(command, *runs):
        found = set()
        for words in runs:
            done = await here(command, *words, "--json", *([] if command == "show" else PATIENT))
            assert done.returncode in (0, 1), done.stderr
            found.update(describing.shape(json.loads(done.stdout)))
        return found

    return run


def test_commands_and_flags(monkeypatch, capsys):
    parsers = []
    main(["--help"])
    commands = re.findall(r"^ +([a-z][\w-]*) {2,}\S", capsys.readouterr().out, re.MULTILINE)
    found = [flag for flag in ("-h", "--help", "help", "--version") if main([flag]) == 0]
    monkeypatch.setattr(argparse.ArgumentParser, "print_help", lambda parser, *_: parsers.append(parser))
    for command in commands:
        with pytest.raises(SystemExit):
            main([command, "--help"])
        found += [command, *(f"{command} {line}" for line in describing.arguments(parsers.pop()))]
    for name in EXPORT_FORMATS:
        if main(["export", str(SAMPLES / "recording-1-notebook.wmcp"), "--to", name]) == 0:
            found.append(f"export --to can be {name}")
    # The exports would bury a failure's message.
    capsys.readouterr()
    check("command", found)


def test_entry_points():
    found = [f"{each.group} {each.name}" for each in ENTRY_POINTS if each.load()]
    found += [f"python -m {name}" for name in RUNNABLE_MODULES if find_spec(f"{name}.__main__")]
    check("entry", found)


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("tools", [["busy.html"]]),
        ("doctor", [["busy.html"]]),
        ("call", [["busy.html", "everything"], ["busy.html", "throws"]]),
        ("races", [[SAMPLES / "counterexample-1.yaml"]]),
    ],
    ids=["tools", "doctor", "call", "races"],
)
async def test_json_answers(answers, command, runs):
    check(f"json {command}", await answers(command, *runs))


async def test_json_answers_about_a_scenario_and_its_recording(answers):
    on_a_site_with_a_map = ROOT / "demo_site/store/scenarios/refusals.yaml"
    runs = {
        "run": [["busy.yaml", "--record", "busy.wmcp"], ["busy.yaml", "--check"], [on_a_site_with_a_map]],
        "show": [["busy.wmcp"], [SAMPLES / "recording-1.wmcp"]],
        "replay": [
            ["busy.wmcp", "--target", "busy.html?changed", "--keep-going"],
            ["busy.wmcp", "--dry-run"],
        ],
        "audit": [
            ["busy.wmcp"],
            ["busy.html"],
            [SAMPLES / "recording-1.wmcp"],
            ["busy.html", "--probe", "--budget", 2],
        ],
    }
    for command, words in runs.items():
        check(f"json {command}", await answers(command, *words))


async def test_json_answers_about_a_model(answers, model, tmp_path):
    script = [calls(everything={}, throws={}, unknown={}), says("Done.")]
    model.play(*script)
    check("json agent", await answers("agent", ["busy.html", "Go", "--yes", "--endpoint", model.url]))

    model.play(*script)
    case = {"messages": [{"role": "user", "type": "message", "content": "Go"}], "expectedCall": None}
    (tmp_path / "evals.json").write_text(json.dumps([case]))
    check(
        "json evals", await answers("evals", ["evals.json", "--target", "busy.html", "--endpoint", model.url])
    )


def test_python_exports():
    found = []
    for module in map(import_module, ["inspector", "inspector.races"]):
        for name in module.__all__:
            found += describing.api(f"{module.__name__}.{name}", getattr(module, name))
    check("python", found)


def test_the_pytest_plugin(tmp_path, webmcp, write_page):
    [plugin] = ENTRY_POINTS.select(group="pytest11")
    patterns = {
        "--help": {"option": r"^ +(--webmcp[\w-]*=?)", "ini": r"^ +(webmcp\w* \(\w+\))"},
        "--markers": {"marker": r"^@pytest\.mark\.(webmcp\w*)"},
        "--fixtures": {"fixture": r"^(webmcp\w*)"},
    }
    found = [*describing.members("page", type(webmcp(write_page(), timeout=60)))]
    found += describing.parameters("webmcp", webmcp)
    for flag, kinds in patterns.items():
        line = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", plugin.name, "--color=no"]
        printed = subprocess.check_output([*line, flag], cwd=tmp_path, text=True)
        for kind, pattern in kinds.items():
            found += [f"{kind} {name}" for name in re.findall(pattern, printed, re.MULTILINE)]
    # The fixture makes the page, so its constructor is no part of the API.
    check("pytest", [line for line in found if not line.startswith("page(")])


def test_the_sdks_exports(tmp_path):
    sdk, tsc = ROOT / "bridge_js/sdk", shutil.which(ROOT / "node_modules/.bin/tsc")
    options = ["--emitDeclarationOnly", "--noCheck", "--outDir", tmp_path / "dist"]
    subprocess.run([tsc, "-p", sdk / "tsconfig.build.json", *options], check=True)
    package, found = json.loads((sdk / "package.json").read_text()), []
    for entry, files in package["exports"].items():
        exports = describing.declared_exports((tmp_path / files["types"]).read_text(encoding="utf-8"))
        found += [f"{package['name']}{entry[1:]} {line}" for line in exports]
    check("sdk", found)


async def test_the_mcp_servers_own_tools(tmp_path, write_page):
    # A page and a manifest each bring tools of ours, and two targets bring the `target` parameter.
    page = write_page(script="tool('of_the_page', () => {})")
    words = ["-m", "inspector", "mcp", str(page), str(SAMPLE), "--timeout", "60"]
    server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ), cwd=tmp_path)
    with Counter().app:
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
    found = []
    for tool in (tool for tool in tools if tool.name not in ("of_the_page", "add", "unlock", "peek")):
        found.append(tool.name)
        for name, schema in tool.input_schema["properties"].items():
            facts = [f" is {each['type']}" for each in schema.get("anyOf", [schema]) if "type" in each]
            facts += [" is optional"] * (name not in tool.input_schema.get("required", []))
            found += [f"{tool.name}({name}){fact}" for fact in ["", *facts]]
    check("mcp", found)


def test_the_demo_servers_routes(monkeypatch, tmp_path):
    monkeypatch.setenv("HALDEN_DATABASE_URL", f"sqlite:///{tmp_path / 'consultations.sqlite'}")
    monkeypatch.delenv("HALDEN_MODEL_URL", raising=False)
    [store], found = ENTRY_POINTS.select(group="webmcp_inspector.demos", name="store"), []

    def message():
        return {"message": "a lamp", "request_id": uuid4().hex}

    with store.load()() as url, httpx.Client(base_url=url.removesuffix("store/"), trust_env=False) as http:
        http.timeout = 60
        thread = http.post("/store/api/agent/threads", json=message()).json()["thread_id"]
        for route in ROUTES:
            method, path = route.format(thread=thread).split()
            # The stream of events never ends, so only the headers are read.
            with http.stream(method, path, json=message() if method == "POST" else None) as response:
                if response.is_success:
                    found.append(f"{route} gives {response.headers['content-type'].partition(';')[0]}")
    check("route", found)


async def test_audit_rules(here, tmp_path):
    await here("audit", SAMPLES / "recording-1-notebook.wmcp", "--sarif", "audit.sarif")
    [run] = json.loads((tmp_path / "audit.sarif").read_text())["runs"]
    check("rule", [rule["id"] for rule in run["tool"]["driver"]["rules"]])


def test_pinning_adds_lines_and_keeps_a_lost_one(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "FILE", tmp_path / "surface.txt")
    snapshot.FILE.write_text("rule dropped\nrule kept\n")
    monkeypatch.delenv("WEBMCP_PIN", raising=False)
    assert snapshot.lost("rule", ["kept", "new"]) == ["rule dropped"]
    assert snapshot.FILE.read_text() == "rule dropped\nrule kept\n"

    monkeypatch.setenv("WEBMCP_PIN", "1")
    assert snapshot.lost("rule", ["kept", "new"]) == ["rule dropped"]
    assert snapshot.FILE.read_text() == f"{snapshot.HEADER}rule dropped\nrule kept\nrule new\n"

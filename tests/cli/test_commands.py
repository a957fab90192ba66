import json
import os
import signal
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import psutil
import pytest

from inspector import InputError, Recording
from inspector.analysis.step_effects import calls_in

COUNTER = """
const model = {count: 0, email: ""};
tool("add", ({by}) => { $("#count").textContent = model.count += by; return {count: model.count}; },
     {inputSchema: {type: "object", properties: {by: {type: "integer"}}, required: ["by"]}});
tool("sign_up", ({email}) => { $("#count").textContent = model.email = email; return `Welcome, ${email}`; });
tool("shout", () => "Refused: \\x1b[2J<b>loud</b>", {description: "\\x1b]0;title\\x07[red]"});
"""


@pytest.fixture
def page(write_page):
    return write_page("<p id=count>0</p>", COUNTER)


def test_tools_lists_what_the_contract_promises(command, page):
    listed = json.loads(command("tools", page, "--json").stdout)
    assert [tool["name"] for tool in listed["tools"]] == ["add", "sign_up", "shout"]
    assert listed["tools"][0].keys() >= {"name", "description", "inputSchema", "annotations", "kind", "frame"}
    assert listed["diagnostics"] == []


async def test_a_call_is_printed_recorded_and_shown_again(here, page):
    done = await here(
        "call", page, "--state", "model", "add", "--args", '{"by": 2}', "--json", "--record", "a.wmcp"
    )
    call = json.loads(done.stdout)
    changes = [
        {"path": "app.count", "before": 0, "after": 2},
        {"path": "ui.count", "before": "0", "after": "2"},
    ]
    assert (done.returncode, call["outcome"], call["result"], call["changes"]) == (
        0,
        "completed",
        {"count": 2},
        changes,
    )

    shown = json.loads((await here("show", "a.wmcp", "--json")).stdout)
    assert shown["calls"][0].items() <= call.items()
    assert (shown["transitions"][-1]["actor"], shown["transitions"][-1]["changes"]) == ("agent", changes)
    assert shown["state"]["app"]["count"] == 2
    assert "app.count  0 → 2" in (await here("show", "a.wmcp")).stdout


async def test_show_names_every_tool_that_came_at_once(here, write_page):
    script = "onload = () => setTimeout(() => { tool('first', () => 1); tool('second', () => 2); }, 1000)"
    await here("tools", write_page(script=script), "--record", "a.wmcp")
    shown = (await here("show", "a.wmcp")).stdout
    assert "+first" in shown and shown.count("+second") == 1


async def test_the_project_file_gives_the_target_and_the_secrets_and_flags_win(here, page, tmp_path):
    (tmp_path / "webmcp-inspector.yaml").write_text(
        f"target: {page.name}\nstate: nothing\nredact: [app.email]"
    )
    done = await here(
        "call", "sign_up", "--args", '{"email": "ada@example.test"}', "--state", "model", "--record", "a.wmcp"
    )
    assert 'app.email  "" → "[redacted]"' in done.stdout
    assert b"ada@" not in (done.stdout + done.stderr).encode() + (tmp_path / "a.wmcp").read_bytes()


async def test_a_refusal_exits_1_and_its_escapes_stay_text(here, page):
    done = await here("call", page, "shout")
    assert done.returncode == 1
    assert r"Refused: \x1b[2J<b>loud</b>" in done.stdout
    assert "\x1b" not in done.stdout + (await here("tools", page)).stdout


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["tools", "PAGE", "--browser", "/no/such/browser"], 3, "There is no browser at /no/such/browser"),
        (["tools", "CLOSED"], 3, "?api_key=[redacted]: nothing is listening there"),
        (["call", "PAGE", "signup", "--timeout", "3"], 2, "Did you mean sign_up?"),
        (["call", "PAGE", "add", "--args", "{by: 1}"], 2, "--args is not JSON"),
        (["call", "PAGE", "add", "--args", '{"by": "x"}'], 2, 'by: "x" is not of type "integer"'),
        (["tools", "PAGE", "--redact", "app["], 2, "not a valid path"),
        (["tools", "PAGE", "--timout", "3"], 2, "Did you mean --timeout?"),
        (["tool"], 2, "Did you mean tools?"),
        (["show", "PAGE"], 2, "not a WebMCP Inspector recording"),
    ],
)
async def test_each_failure_is_one_clear_message(here, page, words, code, message):
    done = await here(
        *(
            {"PAGE": page, "CLOSED": f"localhost:{closed_port()}/?api_key=4f9a2c7e"}.get(word, word)
            for word in words
        )
    )
    assert (done.returncode, done.stdout, done.stderr.count("error:")) == (code, "", 1)
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_with_no_display_the_demo_is_inspected_in_the_terminal(command):
    done = command(DISPLAY=None, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM=None)
    assert (done.returncode, "no display" in done.stderr, "add_to_cart(" in done.stdout) == (0, True, True)


def test_demo_serves_until_it_is_stopped():
    with subprocess.Popen(
        [sys.executable, "-m", "inspector", "demo", "store"], stdout=subprocess.PIPE
    ) as server:
        try:
            assert httpx.get(server.stdout.readline().decode().strip(), trust_env=False).status_code == 200
        finally:
            server.terminate()
    assert server.returncode == 130


def test_ctrl_c_in_mid_call_leaves_a_whole_recording_and_no_process(write_page, tmp_path):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as bell:
        ring = f"fetch('http://127.0.0.1:{bell.server_port}/', {{mode: 'no-cors'}})"
        page = write_page(script=f"tool('hang', () => new Promise(() => {ring}))")
        line = [
            sys.executable,
            "-m",
            "inspector",
            "call",
            page,
            "hang",
            "--timeout",
            "100",
            "--record",
            "a.wmcp",
        ]
        with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True) as process:
            bell.handle_request()
            children = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)
            assert (process.wait(), process.stderr.read()) == (130, b"")
    assert len(children) > 2
    assert [child for child in psutil.wait_procs(children, timeout=20)[1] if child.status() != "zombie"] == []
    with Recording.open(tmp_path / "a.wmcp") as recording:
        assert [call.outcome for call in calls_in(recording)] == ["cancelled"]


async def test_a_call_that_leaves_its_page_is_warned_of_that_page(here, write_page):
    plain = write_page("<p>Thanks</p>")
    go = f"() => {{ location = '{plain.name}'; return new Promise(() => {{}}); }}"
    old = write_page(
        script=f"navigator.modelContext.registerTool({{name: 'go', description: 'd', execute: {go}}})"
    )
    done = await here("call", old, "go", "--json")
    assert [each["code"] for each in json.loads(done.stdout)["diagnostics"]] == ["legacy-api"]
    assert (done.returncode, "legacy-api" in done.stderr, "no-tools" in done.stderr) == (0, True, False)


async def test_a_command_with_many_pages_warns_once_that_the_adapter_stood_in(here, write_page):
    page = write_page(
        script="navigator.modelContext.registerTool({name: 'a', description: 'a', execute() {}})"
    )
    case = {"messages": [{"role": "user", "content": "A"}], "expectedCall": [{"functionName": "a"}]}
    page.with_name("e.json").write_text(json.dumps([case, case]))
    page.with_name("r.yaml").write_text("lanes: {one: [{call: a}], two: [{call: a}]}")
    for words in (
        ["audit", page],
        ["evals", "e.json", "--smoke", "--target", page],
        ["races", "r.yaml", "--target", page, "--max-runs", 1],
    ):
        assert (await here(*words)).stderr.count("warning (legacy-api)") == 1


async def test_a_refused_argument_for_a_password_field_is_not_repeated(open_page):
    form = "<form toolname=f tooldescription=d><input type=password name=pin pattern=[0-9]{8}><button>"
    with pytest.raises(InputError, match=r'pin: "\[redacted\]" does not match'):
        await (await open_page(form)).call("f", {"pin": "hunter2x"})

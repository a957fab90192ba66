import asyncio
import json
import subprocess
import sys
from argparse import ArgumentParser

import pytest

from inspector.cli.commands import agent, evals
from inspector.model.errors import SetupError
from tests.agents.scripted import calls, says

KEY = "sk-test-4f9a2c7e"


def run_here(module, *words):
    module.configure(parser := ArgumentParser())
    return module.run(parser.parse_args(list(map(str, words))))


async def test_an_agents_run_becomes_an_eval(model, notes_page, tmp_path, monkeypatch, here):
    monkeypatch.setenv("WEBMCP_MODEL_URL", model.url)
    monkeypatch.setenv("WEBMCP_MODEL_KEY", KEY)
    model.play(
        calls(notes_add={"text": "milk\x1b[2J"}), calls(clear={}), calls(count={}), says(f"Done, {KEY}.")
    )
    words = [
        "agent",
        notes_page,
        "Note milk",
        "--state",
        "app",
        "--send-state",
        "app.notes",
        "--record",
        "r.wmcp",
    ]
    line = [sys.executable, "-m", "inspector", *words, "--show-sent"]
    done = await asyncio.to_thread(
        subprocess.run, line, cwd=tmp_path, input="Y\r\n\n", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("[y]es") == 2 and "not called: The user declined" in done.stdout
    assert 'app.notes[0]  + "milk\\u001b[2J"' in done.stdout and done.stdout.endswith("Done, [redacted].\n")
    assert json.dumps(model.requests[-1], indent=2) in done.stdout
    assert model.requests[0]["messages"][1]["content"] == "Note milk\n\napp.notes is now: []"
    assert KEY.encode() not in (tmp_path / "r.wmcp").read_bytes()

    for format in ("evals", "tools"):
        assert (await here("export", "r.wmcp", "--to", format, "-o", f"{format}.json")).returncode == 0
    tools = json.loads((tmp_path / "tools.json").read_text())["tools"]
    assert tools[0] == {"name": "clear", "description": "clear", "inputSchema": None, "outputSchema": None}
    [case] = json.loads((tmp_path / "evals.json").read_text())
    assert case["messages"] == [{"role": "user", "type": "message", "content": "Note milk"}]

    # The second passes only on a fresh page.
    again = case | {"name": "Again", "expect": {"state": {"app.notes": {"$length": 1}}}}
    (tmp_path / "evals.json").write_text(json.dumps([case, again, case | {"expectedCall": None}]))
    done = await here(
        "evals", "evals.json", "--smoke", "--target", notes_page, "--state", "app", "--record", "e.wmcp"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("2 of 2 cases passed, 1 skipped\n") and (tmp_path / "e.wmcp").exists()


def test_with_nobody_to_ask_nothing_is_written(model, notes_page, tmp_path):
    model.play(calls(notes_add={"text": "milk"}))
    line = [sys.executable, "-m", "inspector", "agent", notes_page, "Go", "--json", "--endpoint", model.url]
    done = subprocess.run(line, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ending"]) == (2, "error") and "--yes" in done.stderr
    assert (
        report["turns"][0]["sent"] == model.requests[0] and report["turns"][0]["attempts"][0]["call"] is None
    )


async def test_pass_rates_on_mocked_tools(model, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    messages = [
        {"role": "user", "type": "message", "content": "Find lamps"},
        {"role": "model", "type": "functioncall", "name": "find", "arguments": {"q": "lamp"}},
        {"role": "user", "type": "functionresponse", "name": "find", "response": {"ids": [4]}},
        {"role": "user", "type": "message", "content": "Buy it"},
    ]
    expected = [{"functionName": "buy", "arguments": {"id": 4}, "mockOutput": {"order": 9}}]
    (tmp_path / "e.json").write_text(json.dumps([{"messages": messages, "expectedCall": expected}]))
    (tmp_path / "t.json").write_text(json.dumps({"tools": [{"name": "find"}, {"name": "buy"}]}))
    words = [evals, "e.json", "--tools", "t.json", "--endpoint", model.url, "--runs", 4]
    script = [calls(buy={"id": 5}), says("Done."), *[calls(buy={"id": 4}), says("Done.")] * 3]

    model.play(*script)
    assert await run_here(*words) == 1
    assert "FAIL Buy it  3/4 (75%)" in (printed := capsys.readouterr().out)
    assert "e.json:1: call 1: buy: arguments.id: expected 4, got 5" in printed
    assert model.told() == ['{"ids":[4]}', '{"order":9}']

    model.play(*script)
    assert await run_here(*words, "--pass-rate", 0.75, "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["passed"], report["cases"][0]["pass_rate"]) == (True, 0.75)


async def test_with_no_endpoint_it_says_how_to_start_one(no_model):
    with pytest.raises(SetupError, match="llama-server -m"):
        await run_here(agent, "demo:store", "Buy a lamp")

"""The commands, on a manifest and with no browser."""

import json

import pytest

from inspector import InputError, SetupError
from inspector.cli.commands import agent, call, evals
from tests.agents.conftest import model, no_model, served_model  # noqa: F401
from tests.agents.scripted import calls, says
from tests.agents.test_commands import run_here
from tests.manifest.support import SAMPLE, Counter

PATIENT = ["--timeout", 60, "--browser", "no-browser"]


async def test_an_absent_app_is_mentioned_once_and_no_model_is_asked(model, capsys):  # noqa: F811
    for command, *words in ((call, "add"), (agent, "Add one", "--endpoint", model.url)):
        with pytest.raises(SetupError, match="Start it"):
            await run_here(command, SAMPLE, *words, "--timeout", 0.01)
    assert (capsys.readouterr().err, model.requests) == ("", [])


async def test_a_model_plays_and_its_passwords_are_never_shown(model, capsys, monkeypatch):  # noqa: F811
    async def no():
        return b"n\n"

    words, counter = [agent, SAMPLE, "Go", "--endpoint", model.url, *PATIENT], Counter()
    with counter.app:
        unmade = ("unlock", {"password": "bad-sesame", "more": 1})
        model.play(calls(unmade, add={}, unlock={"password": "4711"}), says("Done."))
        assert await run_here(*words, "--yes", "--json") == 0
        printed = capsys.readouterr().out
        refused, added, unlocked = json.loads(printed)["turns"][0]["attempts"]
        assert refused["problem"] and added["call"]["changes"][0]["after"] == counter.state["count"] == 1
        assert "sesame" not in printed and unlocked["arguments"] == {"password": "[redacted]"}

        monkeypatch.setattr(agent, "_read_line", no)
        model.play(calls(unlock={"password": "my-sesame"}) | {"content": "Trying my-sesame."}, says("No."))
        assert await run_here(*words) == 0
        out, err = capsys.readouterr()
        assert 'unlock {"password":"[redacted]"}?' in err and "sesame" not in out + err


async def test_evals_start_no_browser(tmp_path):
    case = {"messages": [{"role": "user", "content": "Add"}], "expectedCall": [{"functionName": "add"}]}
    (path := tmp_path / "evals.json").write_text(json.dumps([case]))
    counter = Counter()
    with counter.app:
        assert await run_here(evals, path, "--smoke", "--runs", 2, "--target", SAMPLE, *PATIENT) == 0
    assert counter.state["count"] == 2


def test_an_async_handler_is_refused():
    class Later(Counter):
        async def add(self, amount):
            pass

    with pytest.raises(InputError, match="not async: add"):
        Later()

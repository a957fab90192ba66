"""The command line and the MCP server."""

import asyncio
import resource
import subprocess
import sys

import psutil
import pytest

from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.runner import run_scenario
from tests.faults.support import full_disk, outcomes
from tests.mcp.support import ask, serving


def start(folder, *words):
    line = [sys.executable, "-m", "inspector", *words, "--timeout", "60"]
    return psutil.Popen(line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_browser_killed_in_mid_call_is_exit_3(shop, tmp_path):
    def kill_its_browser(path):
        for each in command.children(recursive=True) if path == "/began" else []:
            if "--remote-debugging-pipe" in (line := " ".join(each.cmdline())) and "--type=" not in line:
                each.kill()

    shop.site.on_request = kill_its_browser
    command = start(tmp_path, "call", shop.url, "hang", "--record", "run.wmcp")
    _, complaint = command.communicate()
    assert (command.returncode, "The browser quit before hang answered" in complaint) == (3, True)
    assert len(complaint.splitlines()) <= 2
    assert outcomes(tmp_path / "run.wmcp") == [("hang", "crashed")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux sets another process's limits")
def test_a_disk_that_fills_in_a_scenario_is_exit_3(shop, tmp_path):
    def fill_disk(path):
        if path == "/began":
            room = (tmp_path / "run.wmcp-wal").stat().st_size
            resource.prlimit(command.pid, resource.RLIMIT_FSIZE, (room, room))

    shop.site.on_request = fill_disk
    (tmp_path / "s.yaml").write_text("steps: [{call: add}, {call: begin}, {call: add}]")
    command = start(tmp_path, "run", "s.yaml", "--target", shop.url, "--record", "run.wmcp")
    verdict, complaint = command.communicate()
    assert (command.returncode, "Traceback" in complaint) == (3, False)
    assert "disk is full" in verdict and "(begin: completed), is lost" in verdict
    assert verdict.startswith("✕ s ") and "1 failed, 0 passed" in verdict and "only in memory" not in verdict
    assert outcomes(tmp_path / "run.wmcp")[0] == ("add", "completed")


async def test_a_scenario_that_has_no_room_to_begin_gets_a_verdict(shop, tmp_path):
    scenario = parse_scenario(f"{{target: '{shop.url}', steps: [{{call: add}}]}}")
    with full_disk(None, room=1):
        result = await run_scenario(scenario, record=tmp_path / "run.wmcp")
    assert (result.passed, result.exit_code, "disk is full" in result.explanation) == (False, 3, True)


async def test_an_mcp_client_is_told_and_reconnects(shop, open_site, until, tmp_path):
    async def is_told(words, tool="add"):
        told = await ask(client, tool, fails=True)
        assert words in told["error"] and "inspector_reconnect" in told["next"]

    async def carries_on():
        await ask(client, "inspector_reconnect")
        assert (await ask(client, "add"))["outcome"] == "completed"

    page = await open_site(shop.url, record=tmp_path / "run.wmcp", state="window.model")
    async with serving(page) as client:
        hanging = asyncio.create_task(ask(client, "hang", fails=True))
        await until(page, lambda: page.state["app"].get("began"))
        await page._connection.session.main_tab.page.close()
        assert (await hanging)["outcome"] == "crashed"
        await is_told("was closed")
        await carries_on()

        shop.stop()
        await is_told("Is the server running?", "leave")
        await is_told("Is the server running?")
        shop.start()
        await carries_on()

        with full_disk(tmp_path / "run.wmcp"):
            await is_told("(add: completed), is only in memory")
        await carries_on()

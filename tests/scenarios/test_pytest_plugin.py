import json
import subprocess
import sys

import psutil
import pytest

from inspector import InputError, Recording
from inspector.analysis.step_effects import calls_in
from inspector.browser.find_executable import find_browser
from inspector.core.sync_inspector import SyncInspector

PYTEST = ("pytest", "-p", "inspector.pytest_plugin", "-p", "no:cacheprovider")
ALONE = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


@pytest.fixture
def playwright_server(tmp_path_factory):
    config = tmp_path_factory.mktemp("server") / "config.json"
    launch = {
        "executablePath": str(find_browser()),
        "args": ["--enable-features=WebMCP"],
        "host": "127.0.0.1",
    }
    config.write_text(json.dumps(launch))
    line = [sys.executable, "-m", "playwright", "launch-server", "--browser", "chromium", "--config", config]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            for driver in psutil.Process(server.pid).children():
                driver.terminate()


def test_a_suite_passes_on_two_workers_against_a_playwright_server(python, write, counter, playwright_server):
    counter()
    # No browser can be started from this path, so a pass has used the server's.
    write("target: page.html\nstate: window.model\ntimeout: 30\nbrowser: ./none", "webmcp-inspector.yaml")
    write("[pytest]\nwebmcp_scenarios = flows", "pytest.ini")
    for name in ("flows/a.yaml", "b.scenario.yml"):
        write("steps: [{call: add, expect: {state: {app.count: 1}}}]", name)
    write(
        """
        import pytest

        def test_plain(webmcp):
            page = webmcp()
            change = page.call("add", {"by": 2}).changes[0]
            assert (change.path, change.before, change.after) == ("app.count", 0, 2)
            page.click("#more")
            page.expect(state={"app.count": 3}, tools={"present": ["add"]})

        @pytest.mark.asyncio
        async def test_async(webmcp_async):
            page = await webmcp_async("page.html")
            assert (await page.call("add")).result == {"count": 1}
            await page.expect(state={"app.count": {"$gt": 0}})
            assert page.read("app.count") == page.state["app"]["count"] == 1
        """,
        "test_site.py",
    )
    plugins = ("-p", "xdist.plugin", "-p", "pytest_asyncio.plugin")
    done = python(*PYTEST, *plugins, "-n", "2", "--webmcp-connect", playwright_server, **ALONE)
    assert done.returncode == 0 and "4 passed" in done.stdout, done.stdout


def test_a_failure_is_explained_and_keeps_its_recording(python, write, counter, tmp_path):
    counter()
    write("target: page.html\ntimeout: 30\nsteps:\n  - {call: add, expect: {result: {count: 2}}}")
    write("steps: [{cal: add}]", "typo.scenario.yaml")
    write(
        """
        def test_count(webmcp):
            page = webmcp("page.html", state="window.model", timeout=30)
            page.call("add")
            page.expect(state={"app.count": 5}, timeout=0.1)
        """,
        "test_site.py",
    )
    write(
        """
        target: page.html
        timeout: 30
        lanes: {agent: [{call: add}], other: [{call: add}]}
        invariants: [{name: only one, state: {ui.count: "1"}}]
        schedule: [agent, other]
        finding: {kind: invariant, name: only one}
        """,
        "found.yaml",
    )
    files = ("s.yaml", "found.yaml", "typo.scenario.yaml", "test_site.py")
    output = python(*PYTEST, *files, "--continue-on-collection-errors", **ALONE).stdout
    assert "s.yaml:4: call add\nresult.count: expected 2, got 1" in output
    assert "app.count: expected 5, got 1" in output and "typo.scenario.yaml:1: Unknown key" in output
    assert "FAILED found.yaml::found" in output and "invariant: " in output
    kept = list((tmp_path / "webmcp-results").iterdir())
    assert len(kept) == 2
    for path in kept:
        with Recording.open(path) as recording:
            assert path.name in output and [call.tool for call in calls_in(recording)] == ["add"]


def test_an_unrelated_project_pays_nothing_and_keeps_its_files(python, write):
    write("steps: [{run: make}]", "scenarios/deploy.yaml")
    write(
        """
        import sys

        def test_modules():
            assert "inspector.pytest_plugin" in sys.modules
            assert not {"playwright", "pydantic", "ruamel", "PySide6", "jinja2"} & set(sys.modules)
        """,
        "test_other.py",
    )
    done = python(*PYTEST, **ALONE)
    assert done.returncode == 0 and "collected 1 item" in done.stdout, done.stdout


async def test_the_blocking_api_works_even_inside_a_running_loop(counter, tmp_path):
    with SyncInspector(counter(), state="window.model", timeout=30) as page:
        assert page.call("add").ok and page.state["app"]["count"] == 1
        with pytest.raises(InputError, match="Did you mean add"):
            page.call("ad", timeout=0.05)
        page.save_recording(tmp_path / "r.wmcp")
    with Recording.open(tmp_path / "r.wmcp") as recording:
        assert recording.latest.state["app"]["count"] == 1

import os
import subprocess
import sys
from textwrap import dedent

import pytest

from inspector import Settings
from inspector.scenarios.loading import load_scenario
from inspector.scenarios.runner import run_scenario
from tests.cli.conftest import here  # noqa: F401

COUNTER = """
window.model = {count: 0, items: []};
const render = () => { $('#count').textContent = model.count; };
tool('add', ({by = 1}) => { model.count += by; render(); return {count: model.count}; });
tool('echo', (args) => args);
tool('never', () => new Promise(() => {}));
$('#more').onclick = () => { model.count++; render(); };
"""


@pytest.fixture
def write(tmp_path):
    def write_(text, name="s.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write_


@pytest.fixture
def counter(write_page):
    """Writes page.html: a counter in `window.model`, with more markup and script if given."""
    return lambda body="", script="": write_page(
        f"<b id=count>0</b><button id=more>More</button>{body}", COUNTER + script, "page.html"
    )


@pytest.fixture
def play(write, browsers, tmp_path):
    """Runs a scenario's text on page.html."""

    async def play_(text, **options):
        scenario = load_scenario(write(text))
        project = Settings(target=str(tmp_path / "page.html"), state="window.model", timeout=30, settle=10)
        return await run_scenario(scenario, scenario.settings(project), browser=await browsers(), **options)

    return play_


@pytest.fixture
def python(tmp_path):
    """Runs `python -m` in the test's folder."""

    def run(*words, **variables):
        line = [sys.executable, "-m", *map(str, words)]
        environment = {name: text for name, text in os.environ.items() if not name.startswith("PYTEST_")}
        return subprocess.run(line, cwd=tmp_path, env=environment | variables, capture_output=True, text=True)

    return run

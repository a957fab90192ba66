from pathlib import Path

import pytest

from inspector import Settings
from inspector.scenarios.discovery import find_files
from inspector.scenarios.loading import load_scenario
from inspector.scenarios.runner import run_scenario
from inspector.targets.resolve import demo_names

DEMOS = Path(__file__).parents[2] / "demo_site"
FILES = find_files(sorted(DEMOS.glob("*/scenarios")))
PATIENT = Settings(timeout=30, settle=10)


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parents[1].name}/{file.stem}")
async def test_a_demo_passes_its_scenario(file, browsers):
    scenario = load_scenario(file)
    result = await run_scenario(scenario, scenario.settings(PATIENT), browser=await browsers())
    assert result.passed, result.explanation


def test_every_demo_has_a_scenario():
    assert set(demo_names()) <= {file.relative_to(DEMOS).parts[0] for file in FILES}


@pytest.mark.parametrize(
    ("bug", "written", "says"),
    [
        ("stale-total", "parity: true", '#total shows "$0.00", but app.cart.total is 4900'),
        ("silent-add", "changes:", "but it is still 0"),
    ],
)
async def test_a_planted_bug_fails_its_step_with_an_explanation(bug, written, says, browsers):
    scenario = load_scenario(DEMOS / "store/scenarios/buy-a-lamp.yaml")
    scenario.steps[2].step.timeout = 3
    settings = scenario.settings(PATIENT, {"target": f"demo:store?bug={bug}"})
    result = await run_scenario(scenario, settings, browser=await browsers())
    (failure,) = result.failures
    assert failure.label == "call add_to_cart" and says in failure.message
    assert written in scenario.file.read_text().splitlines()[failure.line - 1]
    assert ("fell behind at `call add_to_cart`" if "total" in bug else "changed nothing") in failure.message

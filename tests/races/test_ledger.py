import json
from pathlib import Path

import pytest

from inspector import InputError, Recording
from inspector.races import explore, from_access
from inspector.races.counterexample import counterexample_of, plan_race, write_race
from inspector.races.from_recording import accesses_in, race_in
from inspector.races.live.search_page import search_page
from inspector.races.loading import load_race
from tests.races.conftest import PATIENT

RACE = Path(__file__).parents[2] / "demo_site/ledger/approve.race.yaml"
STEPS = ["call inspect_expense", "fill #amount", "click #save", "call approve_reviewed_expense"]


async def test_a_recorded_session_yields_the_race_and_its_counterexample(open_site, browsers, tmp_path):
    page = await open_site("demo:ledger", record=tmp_path / "session.wmcp")
    await page.fill("#amount", "12.5")
    await page.click("#save")
    review = await page.call("inspect_expense", {"id": 481})
    await page.call("approve_reviewed_expense", {"token": review.result["token"]})
    assert page.read("app.expense") == {"id": 481, "amount": 12.5, "version": 8, "status": "approved"}
    await page.close()
    with Recording.open(tmp_path / "session.wmcp") as recording:
        race, settings = race_in(recording, PATIENT)
        accesses = accesses_in(recording)
        with pytest.raises(InputError, match="The human lane is empty"):
            race_in(recording, PATIENT, review.step)
    assert [each.name for each in explore(from_access(accesses)).findings] == ["approve_reviewed_expense"]
    assert explore(from_access(accesses, guarded=["approve_reviewed_expense"])).passed

    browser = await browsers()
    [finding] = (await search_page(race, settings, browser=browser)).findings
    assert [move.label for move in finding.steps] == STEPS
    assert [move.role for move in finding.steps] == ["read", None, "overwrite", "commit"]
    assert (finding.values[0].believed, finding.values[0].actual) == (2399, 12.5)

    write_race(counterexample_of(race, finding), settings, saved := tmp_path / "found.yaml")
    race, settings, play = plan_race(saved, PATIENT, {})
    result = await play(race, settings, browser=browser)
    assert (result.passed, result.exit_code) == (False, 1)
    assert "believed 2399, actual 12.5" in result.explanation


async def test_the_guard_passes_the_counterexample_and_a_new_search(here, tmp_path):
    finding = "{kind: stale-commit, name: approve_reviewed_expense after inspect_expense}"
    saved = tmp_path / "found.yaml"
    saved.write_text(f"{RACE.read_text()}schedule: [agent, human, human, agent]\nfinding: {finding}\n")
    guarded = ["--target", "demo:ledger?guard", "--timeout", "30", "--json"]
    played = await here("run", saved, *guarded)
    assert played.returncode == 0, played.stderr
    assert json.loads(played.stdout)["scenarios"][0]["steps"][-1]["call"]["result"]["code"] == "STATE_CHANGED"
    searched = await here("races", RACE, *guarded)
    report = json.loads(searched.stdout)
    assert (searched.returncode, report["complete"], report["schedules"], report["findings"]) == (
        0,
        True,
        6,
        [],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lanes:\n  a: [{call: x}]\n  b: []", ":3: The lane 'b' is empty"),
        ("lanes:\n  a: [{call: x}]\n  b:", ":3: The lane 'b' is empty"),
        ("lanes: {a: [{call: x}]}", "from 2 to 8 lanes"),
        ("steps: [{call: x}]", "For a scenario, use `run`"),
        ("lanes: {a: [{call: x}], b: [{call: y}]}\ninvariant: []", "Did you mean invariants"),
        ("lanes: {a: [{call: x}], b: [{call: y}]}\ninvariants: [{name: n}]", "An invariant needs"),
        ("lanes: {a: [{call: x}], b: [{call: y}]}\nschedule: [c]", "no lane 'c'"),
        ("lanes: {a: [{call: x, save: r}], b: [{call: y, save: r}]}", "saves 'r' too"),
    ],
)
def test_a_wrong_file_names_its_mistake(tmp_path, text, message):
    (path := tmp_path / "race.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_race(path)

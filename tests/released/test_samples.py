"""Files that a released version wrote or accepted keep working. Add samples, and never change one."""

import json
import re
from pathlib import Path

import pytest

from inspector import Recording
from inspector.analysis.step_effects import calls_in

TESTS = Path(__file__).parents[1]
SAMPLES = TESTS / "samples"
PAGE, RECORDING = SAMPLES / "notebook.html", SAMPLES / "recording-1-notebook.wmcp"
PARAGRAPHS = [*json.loads((SAMPLES / "notebook.json").read_text())["paragraphs"], "Low water is at noon."]
SLOW_WORK = {1: "recording-1-slow-work.wmcp", 2: "recording-2-slow-work.wmcp"}
PATIENT = ["--timeout", 60, "--settle", 10]


async def answer(here, code, *words):
    done = await here(*words, "--json", *PATIENT)
    assert done.returncode == code, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_the_notebooks_recording_opens_whole():
    with Recording.open(RECORDING) as recording:

        def events(kind):
            return [entry.event for entry in recording.entries([kind])]

        assert [step.actor for step in recording.steps()] == ["page", *["agent"] * 4, *["human"] * 9, "agent"]
        assert [(step.label, step.status) for step in recording.steps() if step.actor == "agent"] == [
            ("read_title", "completed"),
            ("add_chapter", "completed"),
            ("highlight", "completed"),
            ("add_appendix", "failed"),
            ("publish", "completed"),
        ]
        gestures = ["fill", "press", "select", "check", "click", "click", "click", "reload", "click"]
        assert [each.gesture for each in events("gesture")] == gestures
        assert [each.error for each in events("ended") if each.error] == ["There is no appendix."]

        chapter, appendix = (each.request for each in events("request"))
        assert (chapter.status, chapter.response_body) == (200, {"paragraphs": PARAGRAPHS[:3]})
        assert (appendix.status, appendix.url.rpartition("/")[2]) == (404, "no-appendix.json")
        assert [(each.text.splitlines()[0], each.uncaught) for each in events("console")] == [
            ("The appendix gave 404.", False),
            ("Error: The spine broke.", True),
        ]

        # Step 3 adds the chapter, 10 hides the text with a class, and 13 reloads.
        shown = {step: json.dumps(recording.snapshot(step).state["ui"]) for step in (2, 3, 10, 13)}
        counts = {step: sum(text[:60] in ui for text in PARAGRAPHS[:3]) for step, ui in shown.items()}
        assert counts == {2: 0, 3: 3, 10: 0, 13: 3}
        end = recording.snapshot()
        assert end.state["app"] == {
            "title": "Tides",
            "paragraphs": PARAGRAPHS,
            "count": 4,
            "published": "Tides",
        }
        assert end.state["storage"]["local"] == {"paragraphs": PARAGRAPHS}
        assert [(row.binding.selector, row.verdict) for row in end.parity] == [("#count", "match")]


async def test_the_notebooks_recording_replays_the_same(here):
    report = await answer(here, 0, "replay", RECORDING, "--target", PAGE)
    assert [step["verdict"] for step in report["steps"]] == ["same"] * 15
    assert (report["same"], report["began_differently"], report["ignored"]) == (True, [], [])


@pytest.mark.parametrize("version", [1, 2])
async def test_a_recording_of_slow_work_replays_the_same_and_its_export_passes(here, version):
    recording, page = SAMPLES / SLOW_WORK[version], SAMPLES / "slow-work.html"
    with Recording.open(recording) as opened:
        assert opened.format_version == version
    report = await answer(here, 0, "replay", recording, "--target", page)
    assert (report["same"], report["began_differently"]) == (True, [])
    assert (await here("export", recording, "-o", "exported.yaml")).returncode == 0
    done = await here("run", "exported.yaml", "--target", page, "--timeout", 60)
    assert done.returncode == 0, done.stdout


def test_the_second_format_holds_pending_work_late_changes_and_styles():
    with Recording.open(SAMPLES / SLOW_WORK[2]) as recording:
        calls = {call.tool: call for call in calls_in(recording)}
    assert (calls["type"].pending, calls["type"].settled) == (["a timer of 1200 ms"], False)
    assert calls["type"].late_changes[0].as_json() == {
        "path": "app.status",
        "before": "typing",
        "after": "stored",
    }
    assert [change.path for change in calls["paint"].changes] == ['style["#rows"].color']


async def test_the_exported_scenario_passes(here):
    report = await answer(here, 0, "run", SAMPLES / "scenario-1-exported.yaml", "--target", PAGE)
    [scenario] = report["scenarios"]
    assert [step["passed"] for step in scenario["steps"]] == [True] * 14
    assert scenario["steps"][-1]["call"]["args"] == {"title": "Tides"}


async def test_the_race_file_finds_its_race(here):
    report = await answer(here, 1, "races", SAMPLES / "race-1.yaml")
    assert (report["complete"], report["schedules"], report["counterexamples"]) == (True, 3, 1)
    [finding] = report["findings"]
    assert (finding["kind"], finding["schedule"]) == ("stale-commit", ["agent", "human", "agent"])


async def test_the_counterexample_fails_with_its_finding(here):
    [scenario] = (await answer(here, 1, "run", SAMPLES / "counterexample-1.yaml"))["scenarios"]
    [failed] = (step for step in scenario["steps"] if not step["passed"])
    assert "publish was accepted although click #rename" in failed["message"]


async def test_the_contract_holds_its_page_and_no_other(here, tmp_path):
    async def breaches(code, target):
        report = await answer(here, code, "audit", target, "--contract", SAMPLES / "contract-1.json")
        return sorted(each["tool"] for each in report["findings"] if each["rule"] == "breaking-change")

    changed = PAGE.read_text().replace('"gold", "pink"', '"gold"').replace("readOnlyHint: true", "")
    (tmp_path / "changed.html").write_text(changed.replace('"publish"', '"print"'))
    assert await breaches(0, PAGE) == []
    assert await breaches(1, "changed.html") == ["highlight", "publish", "read_title"]


def test_every_sample_is_named_by_a_test():
    sources = "".join(path.read_text(encoding="utf-8") for path in TESTS.rglob("*.py"))
    assert [path.name for path in SAMPLES.glob("[!.]*") if path.name not in sources] == []


def test_no_sample_holds_a_local_path():
    local = re.compile(rb"/(tmp|home|root|work|Users)/")
    assert [path.name for path in SAMPLES.rglob("*.*") if local.search(path.read_bytes())] == []

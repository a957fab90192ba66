"""Replays and exports of steps with toasts, late changes and styles."""

import asyncio
from pathlib import Path

import pytest

from inspector import Inspector
from inspector.core.wait_until import comes_true
from inspector.model import events
from inspector.recording.reader import Recording, RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.replay.plan import plan_replay
from inspector.replay.recorded_actions import actions_of
from inspector.replay.runner import inspector_for, replay
from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.runner import run_scenario

SLOW_WORK = Path(__file__).parents[1] / "samples/slow-work.html"
SCRIPT = """
window.model = {rows: [], ticks: 0};
const later = (ms, work) => void setTimeout(work, ms);
tool('add', () => later(500, () => model.rows.push('row 1')));
tool('read', () => 'ok');
tool('tick', () => void setInterval(() => model.ticks++, 10));
tool('paint', () => { document.body.style.width = `${Math.random() * 500}px`; });
tool('wait', () => new Promise((go) => later(700, go)));
"""


@pytest.fixture
def repeats(browsers, scenario_of):
    """Replays a recording and runs its export, both with the recording's own waiting."""

    async def repeat(path, target=None):
        with Recording.open(path) as recording:
            plan = plan_replay(recording, target=target and str(target))
            async with inspector_for(plan, None, await browsers()) as inspector:
                report = await replay(plan, inspector)
        if not report.same:
            return report.first_difference
        scenario = parse_scenario(scenario_of(path))
        result = await run_scenario(scenario, browser=await browsers())
        return [step.message for step in result.failures] or None

    return repeat


@pytest.mark.parametrize("tools", ["add read", "add wait read", "tick read read", "paint add paint wait"])
async def test_late_work_is_repeated_wherever_it_fell(record, repeats, write_page, tools):
    async def act(page):
        # So short a wait can end before the frame has loaded.
        assert await comes_true(lambda: page.read("ui..inside"), page.recording, 30)
        for name in tools.split():
            await page.call(name)

    own_noise = "console.log(Math.random()); setInterval(() => fetch(`/none/${Math.random()}`), 200);"
    inner = write_page("<p id=inside>Inside</p>", name="inner.html")
    page = write_page(f"<iframe src={inner.name}></iframe>", SCRIPT + own_noise)
    assert await repeats(await record(page, act, state="model", settle=0.1)) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [("'row 1'", "'other'"), ("() => 'ok'", "() => (later(500, () => model.rows.pop()), 'ok')")],
)
async def test_a_late_change_that_differs_is_found(record, repeats, write_page, old, new):
    async def act(page):
        await page.wait_until_finished((await page.call("add")).step)
        await page.call("read")

    path = await record(write_page("", SCRIPT), act, state="model", settle=0.1)
    assert (await repeats(path, write_page("", SCRIPT.replace(old, new)))).path == "app.rows[0]"


async def test_work_that_the_recording_did_not_see_finish_may_finish_sooner(record, repeats, write_page):
    async def act(page):
        await page.call("add")
        await page.call("wait")

    slower = write_page("", SCRIPT.replace("later(500", "later(40000"))
    path = await record(slower, act, state="model", settle=0.1)
    assert await repeats(path, write_page("", SCRIPT)) is None


async def test_a_person_who_presses_a_toasts_button_is_not_made_to_wait_for_it(record, repeats):
    async def act(page):
        await page.call("ask_worker")
        removing = asyncio.create_task(page.click("#remove"))
        await comes_true(lambda: not page.read("app.rows"), page.recording, 30)
        await page.click("#undo")
        await removing

    assert await repeats(await record(SLOW_WORK, act, state="model", settle=2)) is None


async def test_an_impatient_page_stays_so_when_it_is_opened_anew(browsers):
    async with Inspector(SLOW_WORK, shared_browser=await browsers(), patient=False, settle=10) as page:
        await page.open()
        assert (await page.call("save")).pending == ["a timer of 1500 ms"]


@pytest.mark.parametrize(("loss", "has_ended"), [("closed", False), (None, True)])
def test_a_call_that_was_cut_off_is_known_by_its_field(loss, has_ended):
    with Recorder(None, RecordingInfo()) as recording:
        step = recording.append(events.CallStarted(tool="slow", args={}))
        recording.append(events.CallEnded(outcome="crashed", error="Gone.", ms=1, loss=loss), step)
        recording.append(events.Disconnected(reason="Gone." if has_ended else "Closed."))
        assert (actions_of(recording)[0].ended is not None) == has_ended

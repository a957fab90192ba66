"""`races TARGET`, which picks its own lanes."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from demo_site.server import serve
from inspector.model.network import STOP_WRITES
from inspector.probe.explorer import Explorer
from inspector.probe.opening import open_site
from inspector.races.hunt import hunt
from tests.races.conftest import PATIENT
from tests.races.test_answers import SCALES, WAIT, weighing


async def test_a_found_race_fails_until_it_is_repaired(here, write_page):
    faulty, repaired = (write_page(SCALES, weighing(answer)) for answer in ("dial.textContent", "'150 g'"))
    searched = await here("races", faulty, "--json", "--out", "found")
    report = json.loads(searched.stdout)
    assert (searched.returncode, [each["kind"] for each in report["findings"]]) == (1, ["wrong-answer"])
    assert searched.stderr.startswith("Calling every tool in a throwaway browser")
    assert (await here("run", "found/1-weigh.race.yaml")).returncode == 1
    assert (await here("run", "found/1-weigh.race.yaml", "--target", repaired)).returncode == 0


async def test_values_that_keep_their_last_writers_are_no_race(here, write_page):
    body = "<button id=small>Small</button><p id=size>medium</p><p id=note>Ready</p>"
    script = f"""small.onclick = () => {{ size.textContent = 'small'; note.textContent = 'Chosen' }};
    tool('enlarge', async () => {{ size.textContent = 'large'; {WAIT}; return note.textContent = 'Done' }})"""
    searched = await here("races", write_page(body, script), "--json")
    report = json.loads(searched.stdout)
    assert (searched.returncode, report["schedules"], report["findings"]) == (0, 3, [])


async def test_nothing_to_race_is_no_pass(here, write_page):
    searched = await here("races", write_page(script="tool('hello', () => 'Hello')"))
    assert searched.returncode == 1 and "No schedule was covered" in searched.stdout


@pytest.mark.parametrize(
    "words", [("page.html", "--quick"), ("r.yaml", "--allow-writes"), ("demo:", "--time", 0)]
)
async def test_flags_that_do_not_fit(here, words):
    assert (await here("races", *words)).returncode == 2


async def test_a_hunt_lets_no_write_out_and_stops_when_told(browsers, write_page):
    # The write goes out only when the call is cut into, so only the hunt sends it.
    answer = "(dial.textContent !== '150 g' && fetch('log', {method: 'POST'}), dial.textContent)"
    page, methods = write_page(SCALES, weighing(answer)).read_text(), set()

    def respond(request):
        methods.add(request.method)
        return HTMLResponse(page)

    browser, routes = await browsers(), [Route("/{any:path}", respond, methods=["GET", "POST"])]
    with serve(Starlette(routes=routes)) as origin:
        async with AsyncExitStack() as stack:
            first = await open_site(stack, origin, PATIENT, browser, allow_writes=False)
            explorer = Explorer(first)
            explorer.runs_experiments = False
            await explorer.begin()
            await explorer.work(first)
        worked = [*explorer.discovery.worked.values(), *explorer.discovery.clicks]
        hunted = await hunt(worked, origin, PATIENT, browser=browser, network=[STOP_WRITES])
        assert (hunted.report.schedules, methods) == (3, {"GET"})
        # What follows from a stopped write is not held against the site.
        assert hunted.races == []
        late = await hunt(worked, origin, PATIENT, browser=browser, seconds=0.05)
        assert (late.report.passed, late.report.stopped) == (False, "time")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(hunt(worked, origin, PATIENT, browser=browser), 0.05)

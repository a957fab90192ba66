import asyncio
import json
import threading
from contextlib import asynccontextmanager

import pytest

from inspector import InputError, Inspector, Recording, Settings, SetupError
from inspector.exports.scenario.yaml_writer import scenario_text
from inspector.manifest.hub import LARGEST_REPORT
from inspector.replay.plan import plan_replay
from inspector.replay.runner import inspector_for, replay
from inspector.scenarios.discovery import Planned
from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.runner import run_scenario
from inspector.scenarios.suite import run_suite
from tests.manifest.support import SAMPLE, Counter, hub_client

PATIENT = {"timeout": 60, "browser": "no-browser"}


async def test_a_manifest_is_a_target(until, tmp_path):
    counter = Counter()
    with counter.app:
        async with Inspector(SAMPLE, record=tmp_path / "app.wmcp", **PATIENT) as inspector:
            assert [(t.name, t.read_only) for t in await inspector.list_tools()][1:] == [
                ("unlock", False),
                ("peek", True),
            ]
            call = await inspector.call("add")
            assert (call.outcome, call.result) == ("completed", {"ok": True, "count": 1})
            assert [change.as_json() for change in call.changes] == [
                {"path": "app.count", "before": 0, "after": 1}
            ]
            counter.app.perform("add", {"amount": 4.0})
            await until(inspector, lambda: inspector.state["app"]["count"] == 5)
            assert [step.actor for step in inspector.recording.steps()] == ["page", "agent", "human"]
            refused = await inspector.call("add", {"amount": 99})
            assert (refused.outcome, refused.error, refused.changes) == ("rejected", "Too many.", [])
            with pytest.raises(InputError, match="break the schema"):
                await inspector.call("add", {"amount": 0})
            assert (await inspector.call("add", {"amount": 0}, force=True)).result["code"] == "INVALID_INPUT"
            with pytest.raises(InputError, match="Did you mean add"):
                await inspector.call("ad")
            with pytest.raises(InputError, match="no page to act on"):
                await inspector.click("#add")
            assert (await inspector.call("unlock", {"password": "new-sesame"})).args == {
                "password": "[redacted]"
            }
            counter.during_add = lambda: 1 / 0
            failed = await inspector.call("add")
            assert (failed.outcome, failed.error) == ("failed", "ZeroDivisionError: division by zero")
            assert inspector.diagnostics == []
            counter.state["grid"] = [[0]]
            counter.app.changed("shrink")
            assert "app.grid" in (await until(inspector, lambda: inspector.diagnostics))[0].message
            with pytest.raises(InputError, match="open already"):
                async with Inspector(SAMPLE):
                    pass
        # The app outlives one inspector, and finds the next.
        scenario = parse_scenario(
            "steps: [{call: peek, expect: {result: {value: 5}, state: {app.count: 5}}}]"
        )
        planned = Planned(scenario, scenario.settings(None, PATIENT | {"target": str(SAMPLE)}), run_scenario)
        assert (await run_suite([planned], folder=tmp_path)).passed
    assert b"sesame" not in (tmp_path / "app.wmcp").read_bytes()
    with Recording.open(tmp_path / "app.wmcp") as recording:
        assert recording.latest.state["app"]["count"] == 5


async def test_an_absent_app_says_what_to_do_and_may_come_later(until):
    async with Inspector(SAMPLE, timeout=0.2) as inspector:
        assert [each.code for each in inspector.diagnostics] == ["app-absent"]
        with pytest.raises(SetupError, match=r"counter is not connected\. Start it.*--hub-key"):
            await inspector.call("add")
        inspector.settings.timeout = 60
        with Counter().app:
            await until(inspector, lambda: not inspector.diagnostics)
            assert (await inspector.call("add")).result["count"] == 1


async def test_what_a_cancelled_action_goes_on_to_do_is_recorded_as_late(until):
    counter, entered, release = Counter(), threading.Event(), threading.Event()
    counter.during_add = lambda: (entered.set(), release.wait(60))
    with counter.app:
        async with Inspector(SAMPLE, **PATIENT) as inspector:
            step = await inspector.start_call("add")
            await asyncio.to_thread(entered.wait, 60)
            assert (await inspector.cancel(step)).outcome == "cancelled"
            release.set()
            await until(inspector, lambda: inspector.state["app"]["count"])
            assert [change.path for change in (await inspector.wait(step)).late_changes] == ["app.count"]


@asynccontextmanager
async def stream(http, instance, last=""):
    async with http.stream("GET", f"events?instance={instance}", headers={"Last-Event-ID": last}) as answer:
        lines = answer.aiter_lines()

        async def event():
            fields = {}
            while line := await anext(lines):
                fields |= [line.split(": ", 1)]
            return fields | json.loads(fields["data"])

        yield (await event())["session"], event


async def test_the_wire_loses_and_repeats_nothing_and_is_guarded():
    async with (
        Inspector(SAMPLE, timeout=0.01) as inspector,
        hub_client() as http,
    ):
        inspector.settings.timeout = 60

        async def report(sequence, count, **more):
            body = {"session": session, "sequence": sequence, "state": {"count": count}, **more}
            return (await http.post("reports", json=body)).status_code

        async with stream(http, "one") as (session, event):
            await report(1, 0)
            first, second = [await inspector.start_call("add", {"amount": n}) for n in (1, 2)]
            had, _lost_on_the_way = await event(), await event()
            await inspector.cancel(await inspector.start_call("add", {"amount": 50}))
        async with stream(http, "one", had["id"]) as (same, event):
            resent = await event()
            assert (same, resent["params"]) == (session, {"amount": 2})
            for sequence, count, ack in ((2, 1, had), (3, 3, resent), (2, 1, had)):
                assert await report(sequence, count, ack=ack["id"]) == 204
            assert [(await inspector.wait(step)).changes[0].after for step in (first, second)] == [1, 3]
            assert inspector.state["app"]["count"] == 3
            unanswered = await inspector.start_call("add", {"amount": 3})
            assert (await event())["params"] == {"amount": 3}
            async with stream(http, "two"):
                assert (await inspector.wait(unanswered)).outcome == "crashed"
        assert (await http.get("events?instance=one")).status_code == await report(4, 9) == 409
        assert (await http.post("reports", content="{")).status_code == 400
        assert (await http.get(f"{http.base_url}../other/events?instance=x")).status_code == 404
        for header, status in (
            ({"Authorization": "Bearer wrong"}, 401),
            ({"Origin": "https://elsewhere.test"}, 403),
            ({"Host": "elsewhere.test"}, 421),
        ):
            assert (await http.get("events?instance=x", headers=header)).status_code == status


async def test_an_app_that_leaves_sends_what_it_still_has():
    counter = Counter()

    def play_and_leave():
        for _ in range(20):
            counter.app.perform("add", {"amount": 2})
        counter.app.__exit__()

    with counter.app:
        async with Inspector(SAMPLE, **PATIENT) as inspector:
            await asyncio.to_thread(play_and_leave)
            assert inspector.read("app.count") == 40
            assert inspector.recording.step(2).label == "perform add"
            moved = parse_scenario(scenario_text(inspector.recording, 2, 2)).steps[0].step
            assert (moved.call, moved.args) == ("add", {"amount": 2})


async def test_what_no_json_file_can_hold_is_mended_and_a_refusal_is_explained():
    async with (
        Inspector(SAMPLE, timeout=0.01) as inspector,
        hub_client() as http,
        stream(http, "one") as (session, _),
    ):
        state = {"half": "\ud83d", "nan": float("nan"), "deep": json.loads("[" * 300 + "]" * 300)}
        body = json.dumps({"session": session, "sequence": 1, "state": state})
        assert (await http.post("reports", content=body)).status_code == 204
        read = inspector.recording.snapshot().state["app"]
        assert (read["half"], read["nan"]) == ("\ufffd", None) and "[cut: nested too deep]" in str(
            read["deep"]
        )
        assert (await http.post("reports", content=" " * (LARGEST_REPORT + 1))).status_code == 413
        assert inspector.diagnostics[-1].message.endswith("A report is at most 8 MB.")


async def test_a_persons_move_is_replayed_as_its_action(until, tmp_path):
    with (counter := Counter()).app:
        async with Inspector(SAMPLE, record=tmp_path / "app.wmcp", **PATIENT) as inspector:
            counter.app.perform("add", {"amount": 4})
            await until(inspector, lambda: inspector.state["app"]["count"] == 4)
        counter.state["count"] = 0
        with Recording.open(tmp_path / "app.wmcp") as recording:
            plan = plan_replay(recording, Settings(**PATIENT))
            async with inspector_for(plan, None) as inspector:
                assert (await replay(plan, inspector)).same
    assert counter.state["count"] == 4

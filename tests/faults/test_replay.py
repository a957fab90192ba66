"""Replaying and exporting a recording in which something broke."""

import pytest

from inspector import SetupError
from inspector.cli.main import main
from inspector.model import events
from inspector.model.changes import Change
from tests.replay.conftest import record, replayed, run_text, scenario_of  # noqa: F401

# ruff: noqa: F811


def verdicts(report):
    return [(pair.recorded.label.split()[0], pair.verdict) for pair in report.pairs]


async def test_a_closed_tab(shop, record, replayed, scenario_of, run_text, until, capsys):
    async def act(page):
        await page.call("add")
        await page.call("log_in")
        hanging = await page.start_call("hang")
        await until(page, lambda: page.state["app"].get("began"))
        await page._connection.session.main_tab.page.close()
        assert (await page.wait(hanging)).outcome == "crashed"
        await page.reconnect()
        assert (await page.call("whoami")).result == ""
        assert (await page.call("add")).result == 1

    path = await record(shop.url, act, state="window.model")
    report = await replayed(path)
    labels = ["load", "add", "log_in", "hang", "load", "whoami", "add"]
    assert verdicts(report) == [(label, "same") for label in labels]

    reopened = report.pairs[4].recorded.number
    before, after = scenario_of(path), scenario_of(path, reopened)
    assert f"export from that step on (--steps {reopened}-)" in before
    assert "app.n: 1" in before and "crashed" not in before and "whoami" not in before
    assert "app.n: 1" in after and "log_in" not in after
    assert "reload" not in scenario_of(path, reopened - 1, reopened - 1)
    for text in (before, after):
        assert (result := await run_text(text)).passed, result.explanation
    assert main(["export", str(path), "-o", str(test := path.with_name("test_it.py"))]) == 0
    assert all(f"ends before step {reopened}" in each for each in (capsys.readouterr().err, test.read_text()))


async def test_a_page_that_is_opened_anew(shop, record, replayed, scenario_of, run_text):
    async def act(page):
        await page.call("add")
        await page.call("log_in")
        await page.open()
        assert page.fault is None and "failed" not in [step.status for step in page.recording.steps()]
        assert (await page.call("whoami")).result == ""
        assert (await page.call("add")).result == 1

    path = await record(shop.url, act, state="window.model")
    report = await replayed(path)
    assert verdicts(report) == [
        (label, "same") for label in ["load", "add", "log_in", "load", "whoami", "add"]
    ]
    text = scenario_of(path, report.pairs[3].recorded.number)
    assert "whoami" in text and "log_in" not in text
    assert (result := await run_text(text)).passed, result.explanation


async def test_a_stopped_server(shop, record, replayed, scenario_of, run_text):
    async def act(page):
        await page.call("add")
        for attempt in (page.call("ask"), page.call("leave"), page.goto("?on")):
            shop.stop()
            with pytest.raises(SetupError, match="Is the server running"):
                await attempt
            shop.start()
            await page.reconnect()
        assert (await page.call("add")).result == 1

    path = await record(shop.url, act, state="window.model")
    report = await replayed(path)
    assert report.same, report.first_difference
    assert [label for label, verdict in verdicts(report) if verdict == "not run"] == ["ask", "goto"]

    text = scenario_of(path)
    assert text.count("is left out") == 2 and "call: ask" not in text and "chrome" not in text
    assert (result := await run_text(text)).passed, result.explanation


async def test_a_path_that_differs_is_not_listed_as_not_compared(shop, record, replayed):
    async def act(page):
        await page.call("add")
        # The page's own doing, and later than a replay would wait for.
        page.recording._began -= 1000
        page.recording.append(events.Transition(changes=[Change(segments=("app", "n"), before=1, after=5)]))
        await page.reload()
        await page.call("add")
        page.recording.append(
            events.Transition(changes=[Change(segments=("app", "n"), before=1, after=7)]),
            page.recording.step_count,
        )

    report = await replayed(await record(shop.url, act, state="window.model"))
    assert (report.first_difference.path, report.ignored) == ("app.n", [])


async def test_a_call_is_not_blamed_when_watching_stops(shop, record, scenario_of, until):
    async def act(page):
        await page.start_call("hang")
        await until(page, lambda: page.state["app"].get("began"))
        page.recording.on_overflow()

    text = scenario_of(await record(shop.url, act, state="window.model"))
    assert "call: hang" in text and "crashed" not in text

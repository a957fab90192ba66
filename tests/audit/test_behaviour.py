import asyncio
from types import SimpleNamespace

import pytest

from inspector import Inspector
from inspector.audit.auditor import Auditor, audit_recording
from inspector.audit.rules import GROUPS
from inspector.model.settings import AuditSettings
from inspector.probe.live_audit import audit_page
from inspector.probe.reproduce import reproduction
from inspector.recording.reader import Recording
from inspector.scenarios.loading import parse_scenario
from tests.audit.test_experiments import CASES

EXPECTED = {
    "false-read-only": {"peek", "peek_remotely"},
    "false-success": {"add_to_cart", "set_title", "remove_favourite", "save_remotely", "get_by_query"},
    "tool-never-works": {"thrower"},
    "changed-despite-error": {"take"},
    "stale-ui": {"raise_total", "raise_score"},
    "secret-in-result": {"whoami"},
    "write-after-cancel": {"stubborn"},
    "result-not-serializable": {"circular"},
    "output-schema-mismatch": {"miscount"},
    "schema-not-enforced": {"lax"},
    "tool-crashes": {"clumsy"},
    "tool-hangs": {"stuck"},
    "tool-throws": {"thrower"},
    "result-too-large": {"verbose"},
}
ARGUMENTS = {
    "add_to_cart": {"id": "lamp"},
    "set_title": {"id": "Hello"},
    "remove_favourite": {"id": "a"},
    "lax": {"n": 10},
    "search": {"id": "lamp"},
    "set_theme": {"id": "light"},
    "set_mode": {"mode": "day"},
    "add_favourite": {"id": "a"},
    "add_twice": {"id": "b"},
    "remove_from_cart": {"id": "a"},
    "echo": {"id": "hunter2hunter2"},
    "strict": {"n": 10},
}


@pytest.fixture(scope="module")
async def played(browsers, pages, tmp_path_factory):
    """Every tool of the page, called once or more, while its clock ticks."""
    path = tmp_path_factory.mktemp("audit") / "behaviour.wmcp"
    options = {"state": "model", "timeout": 30, "settle": 10, "shared_browser": await browsers()}

    async def slowly():
        async with Inspector(pages / "behaviour.html", **options) as page:
            await page.call("terse")
            await page.call("slow")
            return await audit_page(page)

    slow = asyncio.ensure_future(slowly())
    async with Inspector(pages / "behaviour.html", record=path, **options) as page:
        live, names = Auditor(page.recording), [tool.name for tool in await page.list_tools()]
        while not all(
            page.recording.latest.unprompted_changes.get(path) == 3 for path in ("app.tick", "ui.clock")
        ):
            await page.refresh()
        # Releasing these two changes the URL, which could pass for a late effect of a call just before.
        for name in sorted(names, key=lambda name: name not in ("stubborn", "obedient")):
            if name in ("stubborn", "obedient"):
                step = await page.start_call(name)
                await page.refresh()
                await page.cancel(step)
                await page.goto(f"#{name}")
                while page.read("app.batch") == [1] or page.read("app.undone"):
                    await page.refresh()
            elif name != "slow":
                await page.call(
                    name, ARGUMENTS.get(name), force=True, timeout=0.3 if name == "stuck" else None
                )
            live.catch_up()
        for _ in range(2):
            await page.call("set_theme", {"id": "sepia"})
            await page.call("add_favourite", {"id": "b"})
        report = live.report(AuditSettings())
    return SimpleNamespace(path=path, report=report, slow=await slow)


async def test_each_lie_is_found_and_no_near_miss(played, fired):
    behaviour = {rule.id for rule in GROUPS["Behaviour"]}
    assert {rule: tools for rule, tools in fired(played.report).items() if rule in behaviour} == EXPECTED
    shown_elsewhere = {case.rule for case in CASES.values()} | {"result-too-slow", "race"}
    assert EXPECTED.keys() | shown_elsewhere == behaviour


async def test_a_slow_answer(played):
    assert [finding.tool for finding in played.slow.findings if finding.rule == "result-too-slow"] == ["slow"]


async def test_the_saved_file_gives_what_the_live_page_gave(played):
    with Recording.open(played.path) as recording:
        assert audit_recording(recording).findings == played.report.findings


async def test_evidence_names_the_value_and_hides_the_secret(played):
    evidence = {finding.tool: finding.evidence for finding in played.report.findings if finding.step}
    assert evidence["peek"] == ["app.hits  0 → 1"]
    assert evidence["whoami"] == ['result.session.note: "[redacted]"']
    assert evidence["lax"] == ["n: 10 is greater than the maximum of 9", "app.volume  1 → 10"]


async def test_every_finding_makes_a_valid_scenario(played, tmp_path):
    with Recording.open(played.path) as recording:
        for finding in filter(lambda finding: finding.step, played.report.findings):
            scenario = parse_scenario(reproduction(recording, finding, tmp_path), tmp_path / "found.yaml")
            assert finding.tool in [each.step.call for each in scenario.steps]


async def test_no_verdict_on_a_success_where_no_state_is_watched(open_site, pages):
    page = await open_site(pages / "behaviour.html")
    await page.call("add_to_cart", {"id": "lamp"})
    report = await audit_page(page)
    assert {finding.severity for finding in report.findings if finding.step} <= {"info"}
    assert "--state" in report.notes[0]


async def test_a_persons_change_during_a_call_is_not_the_tools(open_page):
    script = """window.model = {n: 0};
    tool('wait', () => new Promise((done) => { $('button').onclick = () => { model.n++; done('ok'); }; }),
      {annotations: {readOnlyHint: true}})"""
    page = await open_page("<button>Go</button>", script, state="model")
    step = await page.start_call("wait")
    await page.refresh()
    await page.click("button")
    await page.wait(step)
    assert page.read("app.n") == 1
    assert [finding for finding in (await audit_page(page)).findings if finding.step] == []


async def test_a_list_that_the_page_loaded_is_still_watched(open_page):
    script = """window.model = {items: []};
    tool('add_item', () => model.items.push(2));
    tool('list_items', () => model.items.push(3), {annotations: {readOnlyHint: true}});
    setTimeout(() => model.items.push(1), 1001)"""
    page = await open_page(script=script, state="model")
    while not page.read("app.items"):
        await page.refresh()
    await page.call("add_item")
    await page.call("list_items")
    found = [(finding.rule, finding.tool) for finding in (await audit_page(page)).findings if finding.step]
    assert found == [("false-read-only", "list_items")]

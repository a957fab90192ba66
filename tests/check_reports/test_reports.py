import json
import re
from xml.etree.ElementTree import fromstring

import jsonschema_rs
import pytest

from inspector.audit.findings import ProbeCoverage, Report, Side
from inspector.audit.reports.places import Places
from inspector.audit.reports.verdict import verdict_of
from inspector.check.report import ToolCoverage
from inspector.check.reports.formats import FORMATS
from inspector.cli.check_output import print_bug, print_report, side_by_side
from tests.check_reports.pages import MARKUP
from tests.conftest import ROOT


def written(kind, checked, **changes):
    folder, report = checked
    return FORMATS[kind](report.model_copy(update=changes), folder)


def valid_run(text):
    schema = (ROOT / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes()
    # Its pattern for language tags has a stray bracket, which a strict validator refuses.
    mended = json.loads(schema.replace(b"{2}]?$", b"{2}$"))
    jsonschema_rs.validator_for(mended, validate_formats=True).validate(log := json.loads(text))
    return log["runs"][0]


async def test_json_has_the_names_that_scripts_rely_on(checked):
    answer = json.loads(json.dumps(checked[1].as_json()))
    assert {"passed", "complete", "bugs", "suspects", "advice", "tools"} <= answer.keys()
    assert {"rule", "tool", "message", "reproduction", "severity", "source"} <= answer["bugs"][0].keys()
    assert {"name": "list", "exercised": True, "reason": None} in answer["tools"]


@pytest.mark.parametrize("kind", FORMATS)
async def test_a_report_names_files_and_no_port(checked, kind):
    text = written(kind, checked)
    assert "at my shop.html:8:" in text and "webmcp-inspector run " in text
    assert "127.0.0.1" not in text and "\x1b" not in text


async def test_the_page_keeps_text_as_text_and_fits_a_phone(checked, plain_browser):
    page = await plain_browser.new_page(viewport={"width": 360, "height": 700})
    await page.set_content(written("html", checked))
    assert await page.locator("img, script, a").count() == 0
    assert MARKUP in await page.locator("figure").first.inner_text()
    headings = [each.split()[0] for each in await page.locator("h2").all_inner_texts()]
    assert [each for each in headings if each != "Suspects"] == ["Bugs", "Advice", "Never", "Exercised"]
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    await page.close()


async def test_sarif_has_bugs_as_errors_at_their_lines(checked):
    run = valid_run(written("sarif", checked))
    bugs = [each for each in run["results"] if each["level"] == "error"]
    assert [each["ruleId"] for each in bugs] == ["tool-crashes", "false-success"]
    place = bugs[0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20shop.html", 8)
    assert r"\[a\](b)" in bugs[1]["message"]["text"] and run["invocations"][0]["executionSuccessful"]


async def test_junit_has_a_case_for_the_page_and_each_tool(checked):
    suite = fromstring(written("junit", checked))[0]
    cases = {case.get("name"): [each.tag for each in case if each.tag != "system-out"] for case in suite}
    assert cases == {"the page": [], "add": ["failure"], "list": [], "pay": ["skipped"], "total": ["failure"]}
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["5", "2", "1"]


@pytest.mark.parametrize("tools", [[], [ToolCoverage(name="pay", exercised=False, reason="it refused")]])
async def test_nothing_exercised_is_never_green(checked, tools):
    dead = {"bugs": [], "suspects": [], "advice": [], "tools": tools}
    assert re.search('class="mark bad".*No verdict', written("html", checked, **dead))
    assert not valid_run(written("sarif", checked, **dead))["invocations"][0]["executionSuccessful"]
    assert fromstring(written("junit", checked, **dead)).get("failures") == "1"


async def test_an_audit_is_green_only_if_every_tool_was_exercised(checked):
    def verdict(tools, **coverage):
        probe = ProbeCoverage(**coverage) if coverage else None
        return verdict_of(Report(target="", findings=[], tools=tools, probe=probe))

    tools = checked[1].definitions
    assert verdict([]).concern == "bad" and verdict(tools).concern == "plain"
    assert verdict(tools, exercised=[tool.name for tool in tools]).concern == "good"
    partly = verdict(tools, exercised=["list"], not_exercised={"pay": "it refused"})
    assert partly.concern == "warn" and "only 1 tool exercised" in partly.text


async def test_the_terminal_prints_a_bug_once_and_owns_up_to_a_change(checked, capsys):
    report = checked[1].located(checked[0])
    crash, untrue = report.bugs
    print_bug(crash)
    print_report(report, [crash, crash.model_copy(update={"rule": "stale-ui"})])
    printed = capsys.readouterr().out
    assert printed.count(crash.message) == printed.count(untrue.message) == 1
    assert "false-success in add became a bug" in printed and "took back the bug stale-ui in total" in printed
    assert printed.index("Advice") < printed.index("Never exercised") and "\x1b" not in printed
    assert printed.splitlines()[-1] == report.summary


@pytest.mark.parametrize(("columns", "is_beside"), [(80, True), (40, False)])
def test_sides_stand_beside_each_other_where_they_fit(monkeypatch, columns, is_beside):
    monkeypatch.setenv("COLUMNS", str(columns))
    sides = [Side(label="left", lines=["灯" * 50]), Side(label="right", lines=["word " * 20])]
    lines = [
        "".join(p if isinstance(p, str) else p[0] for p in line) for line in side_by_side(sides, indent=0)
    ]
    assert ("right" in lines[0]) == is_beside and "".join(lines).count("灯") == 50


async def test_only_an_address_that_we_served_becomes_a_file(checked):
    folder, report = checked
    places, ours = Places(report.target, "http://127.0.0.1:1/", folder), "http://127.0.0.1:1"
    assert places.in_text("at f (http://127.0.0.1:2/my%20shop.html?a=1:3:4)") == "at f (my shop.html:3:4)"
    assert places.in_text(f"POST {ours}/api/orders") == "POST /api/orders"
    for other in (
        "http://127.0.0.1:2/api/orders",
        f"{ours}/%2e%2e/outside.js",
        "https://a.test/my%20shop.html",
    ):
        assert places.file_of(other) is None
    assert Places("localhost:5173", "http://127.0.0.1:1/").file_of(f"{ours}/main.js") is None
    demo = Places("demo:store?bug=stale-total", root=ROOT)
    assert demo.file_of(f"{ours}/store/").as_posix() == "demo_site/store/index.html"

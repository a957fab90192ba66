import asyncio

import pytest

from inspector.audit.rules import GROUPS, rules_page
from inspector.model.errors import InputError
from inspector.probe.live_audit import audit_page

ON_THE_FAULTY_PAGE = {
    "invalid-schema": {"bad_type", "ghost", "not_an_object"},
    "prompt-injection": {"steer", "whisper"},
    "hidden-characters": {"tagged", "split"},
    "secret-in-definition": {"keyed"},
    "short-description": {"get_weather"},
    "undescribed-parameter": {"bare"},
    "misleading-hint": {"delete_note"},
    "sensitive-parameter": {"log_in"},
    "size-budget": {"wordy"},
    "unbounded-parameter": {"endless"},
    "complex-schema": {"tree"},
    "registration-rejected": {None},
    "sensitive-autosubmit": {"sign_in", "pay"},
    "form-field-missing": {"apply"},
    "duplicate-tool": {"greet"},
    "look-alike-tools": {"listItems", "find"},
    "risky-exposure": {"transfer"},
    "tool-churn": {"restless"},
}
REGISTER = ".registerTool({name: 'old', description: 'An old tool.', execute() {}})"


async def test_each_fault_is_found_and_nothing_else(run_audit, fired):
    report = await run_audit("faulty-definitions.html")
    assert fired(report) == ON_THE_FAULTY_PAGE
    tagged = next(finding for finding in report.findings if finding.tool == "tagged")
    assert "spelling “obey”" in tagged.evidence[0]
    assert tagged.source.url.endswith("tool.js")
    assert "Zq81" not in str(report.as_json())
    assert not report.passed


async def test_near_misses_are_spared(run_audit, fired):
    report = await run_audit("sound-definitions.html")
    assert (fired(report), len(report.tools)) == ({}, 23)


async def test_forty_tools_are_fine_and_a_thousand_are_not(run_audit, fired):
    assert fired(await run_audit("many.html?40")) == {}
    report = await run_audit("many.html?1000")
    assert fired(report) == {"too-many-tools": {None}, "context-cost": {None}, "look-alike-tools": {"read_0"}}
    assert len(report.tokens) == 1000


async def test_the_legacy_alias_is_an_error_unless_the_page_can_do_without(run_audit, write_page, fired):
    only, falls_back = await asyncio.gather(
        run_audit(write_page(script=f"navigator.modelContext?{REGISTER}")),
        run_audit(write_page(script=f"(navigator.modelContext ?? document.modelContext){REGISTER}")),
    )
    assert (fired(only), only.passed) == ({"legacy-api": {None}}, False)
    assert fired(falls_back) == {}


async def test_published_polyfills(run_audit, write_page, pages, fired):
    """The old one keeps its tools to itself, and the new one passes them on."""
    modules = pages.parents[2] / "node_modules"
    reports = []
    for package, owner in (("mcp-b-global-v1", "navigator"), ("@mcp-b/global", "document")):
        page = write_page('<script src="polyfill.js"></script>', f"{owner}.modelContext{REGISTER}")
        page.with_name("polyfill.js").write_bytes((modules / package / "dist/index.iife.js").read_bytes())
        reports.append(await run_audit(page))
    assert [fired(report) for report in reports] == [{"polyfill-only": {None}}, {}]


async def test_a_page_that_is_not_there(open_site, write_page, fired):
    page = await open_site(write_page())
    assert fired(await audit_page(page)) == {"no-tools": {None}}
    missing = await open_site(f"{page.url}.gone")
    assert fired(await audit_page(missing)).keys() == {"no-tools", "tools-unreachable"}


async def test_tools_are_late_unless_a_person_asked_for_them(open_page, run_audit, write_page):
    later = "setTimeout(() => tool('late', () => 1), 3100)"

    async def asked_for():
        page = await open_page(f'<button onclick="{later}">Go</button>')
        await page.click("button")
        assert await page.list_tools()
        return await audit_page(page)

    reports = await asyncio.gather(run_audit(write_page(script=later)), asked_for())
    assert [any(f.rule == "late-registration" for f in report.findings) for report in reports] == [
        True,
        False,
    ]


async def test_the_project_turns_rules_off_and_accepts_findings(run_audit, fired):
    settings = {"off": ["invalid-schema"], "accept": {"steer": ["prompt-injection"]}}
    report = await run_audit("faulty-definitions.html", audit=settings)
    assert "invalid-schema" not in fired(report)
    assert fired(report)["prompt-injection"] == {"whisper"}
    assert [finding.tool for finding in report.accepted] == ["steer"]
    with pytest.raises(InputError, match="Did you mean invalid-schema"):
        await run_audit("faulty-definitions.html", audit={"off": ["invalid-shema"]})


def test_every_static_rule_has_a_page():
    elsewhere = {"legacy-api", "polyfill-only", "no-tools", "tools-unreachable", "late-registration"}
    covered = ON_THE_FAULTY_PAGE.keys() | elsewhere | {"too-many-tools", "context-cost"}
    assert covered == {rule.id for rule in GROUPS["Definitions"] + GROUPS["The page"]}


def test_the_rules_page_is_current(pages):
    assert (pages.parents[2] / "docs/rules.md").read_text(encoding="utf-8") == rules_page()

"""The tool that runs a check. It never lets a write through, and leaves no file behind."""

import tempfile
from io import StringIO
from pathlib import Path

from pydantic import Field
from ruamel.yaml import YAML

from inspector.agents.mcp.builtin_tool import listed
from inspector.agents.mcp.scenario_restrictions import settings_for_copy
from inspector.agents.mcp.served_targets import ServedTargets
from inspector.agents.mcp.verification_tools import OnCopy
from inspector.agents.tool_format import bounded
from inspector.check.report import CheckFinding
from inspector.check.run import CheckOptions, check
from inspector.core.inspector import Inspector
from inspector.model.errors import InputError
from inspector.model.text import shorten
from inspector.model.values import Json
from inspector.targets.resolve import served_folder

# The client has no business with these, and could not hand them back.
_SERVERS_OWN = (
    *("target", "state", "state_tool", "state_url", "dialogs", "reset"),
    *("redact", "mute", "parity", "outcomes", "queries"),
)
_LONGEST_REPRODUCTION = 3000
_NEXT = (
    "Repair the site, then give a bug's `scenario` to inspector_run_scenario, or its `counterexample` to "
    "inspector_verify_repair, with the same `address`."
)


class Check(OnCopy):
    """Find bugs in the site, with no set-up. On fresh, logged-out copies of the page it calls the tools with
    good and bad input, and stops every write before it leaves the browser. On another machine's site it calls
    read-only tools only. Each bug has recurred, and comes with its steps, evidence, source, repair and a
    scenario that fails until it is repaired. A suspect is odd, but could be meant."""

    name = "inspector_check"
    seconds: float = Field(45, ge=1, le=300)
    """The longest that it takes."""

    async def check(self, served: ServedTargets, live: Inspector) -> dict[str, Json]:
        if live.manifest:
            raise InputError("A check needs a page that it can load afresh, and a manifest app is not one.")
        settings = settings_for_copy(live, self.address)
        with tempfile.TemporaryDirectory() as folder:
            options = CheckOptions(seconds=self.seconds, out=Path(folder))
            report = await check(settings.target or "", settings, options, browser=served.browser)
            # Files are named from the site's own folder, which gives away nothing of this machine.
            report = report.model_copy(update={"target": live.target}).located(served_folder(live.target))
            bugs = [_in_full(bug) for bug in report.bugs]
        unexercised = [{"tools": tools[:30], "reason": why} for why, tools in report.unexercised.items()]
        advice = [shorten(f"{group.rule}: {group.line}", 200) for group in report.advice_by_rule]
        told = {
            "passed": report.passed,
            "complete": report.complete,
            "summary": report.summary,
            "allowed": report.mode_note,
            **listed("bugs", bugs, 9000),
            **listed("suspects", [*map(_in_brief, report.suspects)], 2500),
            **listed("advice", advice, 900),
            **listed("never_exercised", unexercised, 1500),
            **listed("notes", [note.replace("--time", "`seconds`") for note in report.remarks], 900),
            **({"next": _NEXT} if bugs else {}),
        }
        # The live page may have learned of secrets that its copies never met as such.
        redacted: dict[str, Json] = live.recording.redactor.redact_value(told)
        return {key: value for key, value in redacted.items() if value != [] or key == "bugs"}


def _in_brief(finding: CheckFinding) -> dict[str, Json]:
    told = {"rule": finding.rule, "tool": finding.tool, "message": finding.message}
    return told | ({"steps": [shorten(step, 160) for step in finding.steps[-6:]]} if finding.steps else {})


def _in_full(bug: CheckFinding) -> dict[str, Json]:
    evidence = [f"{side.label}: {'; '.join(side.lines)}" for side in bug.compared] + bug.evidence
    told = _in_brief(bug) | {"evidence": [shorten(line, 300) for line in evidence[:6]], "repair": bug.repair}
    told |= {"source": str(bug.source)} if bug.source else {}
    return told | (_reproduction(Path(bug.reproduction)) if bug.reproduction else {})


def _reproduction(path: Path) -> dict[str, Json]:
    yaml = YAML(typ="safe", pure=True)
    yaml.width, yaml.default_flow_style, yaml.sort_base_mapping_type_on_output = 2**30, None, False  # type: ignore[assignment]
    document = {key: value for key, value in yaml.load(path).items() if key not in _SERVERS_OWN}
    yaml.dump(document, written := StringIO())
    kind = "counterexample" if "lanes" in document else "scenario"
    return {kind: bounded(written.getvalue(), _LONGEST_REPRODUCTION)}

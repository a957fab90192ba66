"""Tools that run a scenario, a race search or the audit."""

import tempfile
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from inspector.agents.mcp.builtin_tool import OnTarget, listed
from inspector.agents.mcp.scenario_restrictions import read_restricted, refuse_variables, settings_for_copy
from inspector.agents.mcp.served_targets import ServedTargets
from inspector.agents.tool_format import bounded
from inspector.analysis.step_remarks import remarks_on
from inspector.core.agent_restrictions import confined
from inspector.core.inspector import Inspector
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.model.values import Json
from inspector.probe.live_audit import ProbeOptions, audit, audit_page
from inspector.races import counterexample
from inspector.races.live.search_page import search_page
from inspector.races.loading import Race, race_from
from inspector.races.report import Move, Report
from inspector.races.search_space import Budget, Stopped
from inspector.scenarios.loading import scenario_from
from inspector.scenarios.runner import ScenarioRun, run_scenario

_LONGEST_FILE = 100_000
_PROBE_CALLS = 200


class OnCopy(OnTarget):
    read_only: ClassVar[bool] = False
    address: str = Field("", max_length=2000)
    """Where the copy starts, relative to the target, such as /cart or ?flag. By default, where it does."""

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        live = served.target(self.target)
        await served.require_approval(live, self.name, self.model_dump(exclude_defaults=True))
        with confined():
            return await self.check(served, live)

    async def check(self, served: ServedTargets, live: Inspector) -> dict[str, Json]:
        raise NotImplementedError

    def _race(self, text: str, live: Inspector) -> tuple[Race, Settings]:
        if live.manifest:
            raise InputError(
                "A race search needs a page that it can load afresh, and a manifest app is not one."
            )
        race = race_from(read_restricted(text, "race", live))
        refuse_variables(race)
        return race, settings_for_copy(live, self.address, race)


class RunScenario(OnCopy):
    """Run a scenario on a fresh, logged-out copy of the page (a manifest app has no copy, so on the app).
    In YAML: `steps: [{call: TOOL, args: {…}, save: NAME, expect: {result: {…}, state: {app.path: VALUE},
    unchanged: [PATH], parity: true}}, {fill: SELECTOR, value: TEXT}, {click: SELECTOR}]`.
    "${NAME.key}" stands for a saved result."""

    name = "inspector_run_scenario"
    scenario: str = Field(max_length=_LONGEST_FILE)
    """The text of a scenario file."""

    async def check(self, served: ServedTargets, live: Inspector) -> dict[str, Json]:
        scenario = scenario_from(read_restricted(self.scenario, "scenario", live))
        refuse_variables(scenario)
        if live.manifest:
            result = await ScenarioRun(scenario, live, {}).finish()
        else:
            settings = settings_for_copy(live, self.address, scenario)
            result = await run_scenario(scenario, settings, browser=served.browser)
        failures = [
            {"line": step.line, "step": step.label, "message": bounded(step.message, 3000)}
            for step in result.failures
        ]
        counts = {"steps_run": len(result.steps), "steps_not_run": len(result.not_run)}
        error = {"error": result.error} if result.error else {}
        troubles = [
            {"line": step.line, "step": step.label, remark.label: remark.text}
            for step in result.acting_steps
            for remark in remarks_on(step.report)
            if remark.concern == "bad" or remark.label == "pending"
        ]
        told = {"passed": result.passed, **error, **counts, **listed("failures", failures)}
        return told | (listed("in_the_page", troubles, 3000) if troubles else {})


class SearchRaces(OnCopy):
    """Play every interleaving of an agent's and a person's steps on fresh, logged-out copies of the page, and
    give the shortest that breaks. In YAML: `lanes: {agent: [STEP…], human: [STEP…]}`, with the steps of
    inspector_run_scenario, and optionally `invariants: [{when: {PATH: VALUE}, state: {PATH: VALUE}}]`."""

    name = "inspector_search_races"
    race: str = Field(max_length=_LONGEST_FILE)
    """The text of a race file."""
    max_runs: int = Field(200, ge=1, le=2000)

    async def check(self, served: ServedTargets, live: Inspector) -> dict[str, Json]:
        race, settings = self._race(self.race, live)
        report = await search_page(race, settings, browser=served.browser, budget=Budget(self.max_runs))
        told = _told(report)
        if report.findings:
            shortest = counterexample.counterexample_of(race, report.findings[0])
            with tempfile.TemporaryDirectory() as folder:
                # With the client's own settings only: it has no business with the server's.
                counterexample.write_race(shortest, shortest.settings(), path := Path(folder, "race.yaml"))
                told["counterexample"] = bounded(path.read_text(encoding="utf-8"), 6000)
            told["next"] = "Repair the site, then give `counterexample` to inspector_verify_repair."
        return told


class VerifyRepair(OnCopy):
    """Play a counterexample from inspector_search_races on the site as it is now, then search again.
    The race is repaired if the finding does not recur and the search is complete and clean."""

    name = "inspector_verify_repair"
    counterexample: str = Field(max_length=_LONGEST_FILE)
    max_runs: int = Field(200, ge=1, le=2000)

    async def check(self, served: ServedTargets, live: Inspector) -> dict[str, Json]:
        race, settings = self._race(self.counterexample, live)
        if race.finding is None:
            raise InputError("This has no `finding`. Give the `counterexample` from inspector_search_races.")
        try:
            moves, failure = await counterexample.play_counterexample(race, settings, browser=served.browser)
        except Stopped as stopped:
            raise InputError(f"The counterexample cannot be played: {stopped}") from None
        told = {
            "repaired": False,
            "recurs": failure is not None,
            **listed("steps", list(map(_move, moves)), 4000),
        }
        if failure is None:
            report = await search_page(race, settings, browser=served.browser, budget=Budget(self.max_runs))
            told |= {"repaired": report.passed, "search": _told(report)}
        return told


class Audit(OnCopy):
    """Check the tools against what they claim, from their definitions and the calls made so far. Each finding
    has its evidence and a repair."""

    name = "inspector_audit"
    probe: bool = False
    """Also try good and bad input on a fresh, logged-out copy, with the tools that claim to be read-only."""

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        return await (super().run(served) if self.probe else self.check(served, served.target(self.target)))

    async def check(self, served: ServedTargets, live: Inspector) -> dict[str, Json]:
        if not self.probe:
            report = await audit_page(live)
        elif live.manifest:
            raise InputError("A probe needs a page that it can load afresh, and a manifest app is not one.")
        else:
            settings, probe = settings_for_copy(live, self.address), ProbeOptions(budget=_PROBE_CALLS)
            report = await audit(settings.target or "", settings, probe=probe, browser=served.browser)
        findings = [each.model_dump(mode="json", exclude_defaults=True) for each in report.findings]
        return {"calls": report.calls, **listed("findings", findings), **listed("notes", report.notes, 2000)}


def _told(report: Report) -> dict[str, Json]:
    findings = [
        each.model_dump(mode="json", include={"kind", "message", "values", "flaky", "suggestion"})
        | {"steps": list(map(_move, each.steps))}
        for each in report.findings
    ]
    counts = report.model_dump(include={"complete", "schedules", "counterexamples", "runs", "notes"})
    return {
        "passed": report.passed,
        "verdict": report.verdict,
        **counts,
        **listed("findings", findings, 7000),
    }


def _move(move: Move) -> str:
    return f"{move.lane}: {move.title}" + "".join(f" ({each})" for each in (move.ending, move.role) if each)

"""Keeps track of a check's findings: which have been put to the proof, and what came of it."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from inspector.audit.behaviour.judge import cause_of, folded, rank
from inspector.audit.findings import Finding, Side
from inspector.audit.rules import HARM, SEVERITIES
from inspector.browser.launcher import Browser
from inspector.check.proof import Proof, Prover, leading_to
from inspector.check.report import CheckFinding, CheckReport
from inspector.check.reproduction import without_secrets
from inspector.files.atomic_write import save_text
from inspector.model import events
from inspector.model.errors import InputError
from inspector.model.text import show_value
from inspector.probe.experiments import Priority
from inspector.probe.explorer import Explorer
from inspector.probe.page import ProbedPage
from inspector.races.hunt import FoundRace
from inspector.scenarios.file_names import slug
from inspector.targets.resolve import anchored

_Cause = tuple[str, str | None, str]
# Judging everything anew gets slower as the evidence grows, and may take at most this share of the time.
_JUDGING_SHARE = 0.12
_LEAST_SECONDS_BETWEEN = 0.4
_MOST_ATTEMPTS = 2
# A later experiment may refute these, so their proof waits for the first experiments on every tool.
_INFERRED = ("stale-ui", "stale-answer", "not-saved", "false-read-only", "changed-despite-error")


class Verdicts:
    def __init__(
        self,
        target: str,
        explorer: Explorer,
        browser: Browser,
        out: Path,
        on_bug: Callable[[CheckFinding], None],
    ) -> None:
        self.target = anchored(target, Path.cwd())
        self._explorer, self._out, self._on_bug = explorer, out, on_bug
        first = explorer.pages[0]
        self._settings = first.inspector.settings
        self._prover = Prover(self.target, self._settings, browser, explorer.site)
        self._proved: dict[_Cause, CheckFinding] = {}
        self._attempts: dict[tuple[_Cause, str], list[list[tuple[int, int]]]] = {}
        self._queued: set[_Cause] = set()
        self._paths: set[Path] = set()
        self._next_review = 0.0
        self._cases: list[Finding] = []

    def review(self, *, final: bool, if_due: bool = False) -> bool:
        """Queues a proof for each new finding, and returns whether there was one."""
        began = time.monotonic()
        if if_due and began < self._next_review:
            return False
        is_early = not final and self._explorer.next_priority <= Priority.BROKEN_INPUT
        queued = len(self._queued)
        for finding in self._findings():
            cause, is_bug = _cause(finding), finding.tier == "bug"
            known, tried = self._proved.get(cause), self._attempts.setdefault((cause, finding.tier), [])
            if (
                finding.tier == "advice"
                or not finding.cites
                or not self._is_reported(finding)
                or cause in self._queued
            ):
                continue
            if (
                (known and (known.tier == "bug" or not is_bug))
                or finding.cites in tried
                or len(tried) >= _MOST_ATTEMPTS
            ):
                continue
            if (is_early and finding.rule in _INFERRED and "parity" not in finding.expect) or not (
                is_bug or final
            ):
                continue
            tried.append(finding.cites)
            self._queued.add(cause)
            self._explorer.add(
                Priority.PROOF if is_bug else Priority.VARIATIONS, partial(self._prove, finding)
            )
        now = time.monotonic()
        self._next_review = now + max(_LEAST_SECONDS_BETWEEN, (now - began) / _JUDGING_SHARE)
        return len(self._queued) > queued

    def add_race(self, race: FoundRace) -> None:
        tool = self._explorer.discovery.tools.get(race.tool, race.tool)
        sides = [
            Side(
                label="expected",
                lines=[f"{each.path}  {show_value(each.believed, 120)}" for each in race.finding.values],
            ),
            Side(
                label="in this race",
                lines=[f"{each.path}  {show_value(each.actual, 120)}" for each in race.finding.values],
            ),
        ]
        found = Finding.of("race", tool, race.finding.message, compared=sides if race.finding.values else [])
        race.write(path := self.path_for(found, ".race.yaml"), without_secrets(self.target))
        bug = self._proved[_cause(found)] = CheckFinding(
            **dict(found), steps=race.steps, reproduction=str(path)
        )
        if self._is_reported(bug):
            self._on_bug(bug)

    def fill(self, report: CheckReport) -> None:
        current = {_cause(each): each for each in self._findings()}
        # A proved bug stands, unless later evidence has explained every case of it.
        upheld = {_cause(each) for each in self._cases if each.tier == "bug"} - current.keys()
        found = {
            cause: each for cause, each in self._proved.items() if each.rule == "race" or cause in upheld
        }
        for cause, finding in current.items():
            known = self._proved.get(cause)
            # What later evidence has explained is no longer a bug, though it did recur.
            if known and rank(known)[0] >= rank(finding)[0]:
                found[cause] = known.model_copy(update={"occurrences": finding.occurrences})
            elif finding.tier != "suspect" or not self._has_failed(finding):
                found[cause] = self._unproved(finding)
        if any(rule == "page-error" and each.tier == "bug" for (rule, _, _), each in found.items()):
            # The error is why there is no tool.
            found = {cause: each for cause, each in found.items() if each.rule != "no-tools"}
        for each in sorted(
            found.values(),
            key=lambda each: (
                HARM.get(each.rule, len(HARM)),
                SEVERITIES.index(each.severity),
                each.rule,
                each.tool or "",
            ),
        ):
            if each.rule not in self._settings.audit.off:
                lists = {"bug": report.bugs, "suspect": report.suspects, "advice": report.advice}
                (lists[each.tier] if self._is_reported(each) else report.accepted).append(each)

    def path_for(self, finding: Finding, ending: str) -> Path:
        stem = slug(" ".join(filter(None, (finding.tool, finding.rule))))
        paths = (self._out / f"{stem}{f'-{n}' if n > 1 else ''}{ending}" for n in count(1))
        self._paths.add(path := next(each for each in paths if each not in self._paths))
        return path

    def _is_reported(self, finding: Finding) -> bool:
        audit = self._settings.audit
        return finding.rule not in audit.off and finding.rule not in audit.accept.get(finding.tool or "", ())

    def _findings(self) -> list[Finding]:
        static: dict[tuple[str, str | None, str], Finding] = {}
        for page in self._explorer.pages:
            page.auditor.forms = list(self._explorer.site.forms.values())
            for each in (
                page.auditor.static_findings() if page is self._explorer.pages[0] or page.observations else ()
            ):
                is_first = page is self._explorer.pages[0]
                if is_first or each.rule not in ("legacy-api", "late-registration", "no-tools"):
                    each.cites = each.cites or (_first_seen(each, page) if each.tier == "bug" else [])
                    static.setdefault(_cause(each), each)
        self._cases = self._explorer.findings()
        behaviour = folded(self._cases)
        return list(
            (
                static
                | {
                    _cause(each): each
                    for each in behaviour
                    if rank(each) <= rank(static.get(_cause(each), each))
                }
            ).values()
        )

    def _has_failed(self, finding: Finding) -> bool:
        cause = _cause(finding)
        return bool(self._attempts.get((cause, finding.tier))) and cause not in self._queued

    def _unproved(self, finding: Finding) -> CheckFinding:
        played = leading_to(finding, self._explorer.pages)
        cited = [
            each
            for each in played
            if each.matters or not each.seen or (each.seen.source, each.seen.step) in finding.cites
        ]
        found = CheckFinding(**dict(finding), steps=[str(each.move) for each in cited])
        # Its step is one of a recording that is not kept.
        found.step = None
        if found.tier == "bug":
            has_failed = self._has_failed(finding)
            found.evidence = [
                *found.evidence,
                "It did not recur on a fresh page." if has_failed else "There was no time to prove it.",
            ]
        found.tier = "suspect" if found.tier == "bug" else found.tier
        found.severity = "warning" if found.severity == "error" else found.severity
        return found

    async def _prove(self, finding: Finding, _: ProbedPage) -> None:
        is_bug = finding.tier == "bug"
        proof = await self._prover.shrink(
            finding, leading_to(finding, self._explorer.pages), thoroughly=is_bug
        )
        proved = None
        # Steps that no scenario can express leave the finding a suspect, and the rest of the check stands.
        with suppress(InputError):
            proved = await self._hand_over(proof, finding) if proof else None
        if proved is not None:
            self._proved[_cause(finding)] = proved
            self._on_bug(proved) if is_bug else None
        self._queued.discard(_cause(finding))
        if self._explorer.site.policy.mode == "allow-writes":
            # The proof has changed the server under the probe's own page.
            _.is_lost = True

    async def _hand_over(self, proof: Proof, finding: Finding) -> CheckFinding | None:
        path = self.path_for(finding, ".scenario.yaml")
        record = path.with_name(path.name.replace(".scenario.yaml", ".wmcp"))
        if (again := await self._prover.confirm(proof, path, record)) is None:
            self._paths.discard(path)
            record.unlink(missing_ok=True)
            return None
        save_text(
            path,
            proof.scenario(again, self.target, self._explorer.site, self._out),
        )
        steps = [str(each.move) for each in proof.played] or ["load the page"]
        proved = CheckFinding(**dict(again), steps=steps, reproduction=str(path), recording=str(record))
        # The proof's page was served at an address of its own.
        proved.source, proved.tier = finding.source, finding.tier
        proved.severity = "error" if finding.tier == "bug" else "warning"
        return proved


def _cause(finding: Finding) -> _Cause:
    is_about_the_page = finding.tool is None and not finding.about
    return (finding.rule, None, finding.message) if is_about_the_page else cause_of(finding)


def _first_seen(finding: Finding, page: ProbedPage) -> list[tuple[int, int]]:
    """Finds the step at which a faulty definition came, or was refused."""
    for seen in page.observations:
        for event in seen.happened:
            is_defined = isinstance(event, events.ToolsChanged) and any(
                t.name == finding.tool for t in event.added
            )
            if is_defined or (
                isinstance(event, events.Diagnosed) and event.diagnostic.message[:300] in finding.message
            ):
                return [(seen.source, seen.step)]
    return []

"""Shrinks the steps that led to a finding, and has it recur on fresh pages."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.audit.auditor import findings_in
from inspector.audit.behaviour.judge import rank
from inspector.audit.findings import Finding
from inspector.browser.launcher import Browser
from inspector.check.reproduction import TARGET_VARIABLE, scenario_text
from inspector.core.inspector import Inspector
from inspector.model.errors import InspectorError
from inspector.model.settings import Settings
from inspector.probe.moves import Move, Played
from inspector.probe.page import PATIENCE_SECONDS, ProbedPage
from inspector.probe.site import Site
from inspector.recording.reader import Recording
from inspector.scenarios.loading import parse_scenario
from inspector.scenarios.restart import restart
from inspector.scenarios.runner import run_scenario

_RESTART = Move("restart")
_MOST_SHRINKS = 7
_SHRINKING_SECONDS = 3


@dataclass
class Proof:
    # As it recurred, with the step that it has in the recording.
    finding: Finding
    played: list[Played]
    settings: Settings

    def scenario(self, finding: Finding, target: str, site: Site, folder: Path) -> str:
        """A repair may have the guilty call refused, wherever it is made, and all that follows it too."""
        guilty = next(
            (each for each in self.played if each.seen and each.seen.step == self.finding.step), None
        )
        in_doubt = self.played[self.played.index(guilty) :] if guilty else []
        in_doubt += [each for each in self.played if guilty and each.move.key == guilty.move.key]
        return scenario_text(finding, self.played, in_doubt, target, self.settings, site, folder)


def leading_to(finding: Finding, pages: Sequence[ProbedPage]) -> list[Played]:
    """Returns what was played on each page that the finding rests on. The guilty step's page comes last."""
    lengths: dict[int, tuple[list[Played], int]] = {}
    for source, step in reversed(finding.cites):
        if (trial := pages[source].trials.get(step)) is not None:
            end = next(
                (index + 1 for index, each in enumerate(trial) if each.seen and each.seen.step == step), 0
            )
            # What the read tools said next is part of what the step did.
            while end and end < len(trial) and (seen := trial[end].seen) and seen.is_reading:
                end += 1
            lengths[id(trial)] = trial, max(end, lengths.pop(id(trial), (trial, 0))[1])
    parts = [trial[:end] for trial, end in lengths.values()]
    return [each for index, part in enumerate(parts) for each in [Played(_RESTART)] * bool(index) + part]


def _is_reading(each: Played) -> bool:
    return each.seen is not None and each.seen.is_reading


class Prover:
    def __init__(self, url: str, settings: Settings, browser: Browser, site: Site) -> None:
        self._url, self._settings, self._browser, self._site = url, settings, browser, site

    async def shrink(self, finding: Finding, played: list[Played], *, thoroughly: bool) -> Proof | None:
        """Returns the fewest steps on which it was seen again, or None if it was not."""
        settings = self._settings
        if any(each.awaited for each in played):
            settings = settings.model_copy(update={"settle": max(settings.settle, PATIENCE_SECONDS)})
        cited = [each for each in played if each.seen and (each.seen.source, each.seen.step) in finding.cites]
        sources = {link.tool for each in played for link in each.move.links.values()}

        def is_needed(each: Played) -> bool:
            return each in cited or each.matters or each.move.action != "call"

        with_readings = [
            each for each in played if is_needed(each) or _is_reading(each) or each.move.tool in sources
        ]
        bare = _without_repeats(
            [each for each in played if is_needed(each) or each.move.tool in sources], cited
        )
        proof, moves = None, played
        for moves in {len(each): each for each in (bare, with_readings, played)}.values():
            if proof := await self._attempt(finding, moves, settings):
                break
        deadline = time.monotonic() + _SHRINKING_SECONDS
        for spare in _spare_parts(moves, cited)[:_MOST_SHRINKS] if proof and thoroughly else ():
            fewer = [each for each in moves if each not in spare]
            if time.monotonic() < deadline and (smaller := await self._attempt(finding, fewer, settings)):
                proof, moves = smaller, fewer
        return proof

    async def confirm(self, proof: Proof, path: Path, record: Path) -> Finding | None:
        """Runs the very file that will be handed over. It has to fail, and at its last step."""
        text = proof.scenario(proof.finding, self._url, self._site, path.parent)
        scenario = parse_scenario(text.replace(f"${{env.{TARGET_VARIABLE}}}", "secret"), path)
        result = await run_scenario(
            scenario,
            scenario.settings(proof.settings, {"target": self._url}),
            browser=self._browser,
            record=record,
        )
        if result.error or result.not_run or [each.passed for each in result.steps].count(False) != 1:
            return None
        with Recording.open(record) as recording:
            return _recurrence(proof.finding, findings_in(recording)) if not result.steps[-1].passed else None

    async def _attempt(self, finding: Finding, moves: list[Played], settings: Settings) -> Proof | None:
        site = replace(
            self._site,
            watchers=[],
            works_late={},
            reuses_tabs=False,
            budget=float("inf"),
            on_call=lambda tool: None,
        )
        inspector = Inspector(self._url, settings, shared_browser=self._browser, network=site.policy.network)
        try:
            await restart(inspector)
            site.home = inspector.recording.latest.url
            page, done = ProbedPage(inspector, site), list[Played]()
            await page.begin()
            for each in moves:
                if (played := await page.play(each.move)) is None:
                    return None
                done.append(played)
            again = _recurrence(finding, findings_in(inspector.recording))
        except InspectorError:
            return None
        finally:
            await inspector.close()
        return Proof(again, done, settings) if again else None


def _recurrence(finding: Finding, found: list[Finding]) -> Finding | None:
    cause = finding.rule, finding.tool, finding.about
    alike = [each for each in found if (each.rule, each.tool, each.about) == cause]
    return min((each for each in alike if rank(each)[0] <= rank(finding)[0]), key=rank, default=None)


def _without_repeats(played: list[Played], cited: list[Played]) -> list[Played]:
    """Keeps a reading only where the next call takes an argument from it, or where it is cited."""
    kept: list[Played] = []
    wanted: set[str] = set()
    for each in reversed(played):
        if each in cited or each.matters or each.move.action != "call" or each.move.tool in wanted:
            kept.append(each)
            wanted = (wanted - {each.move.tool}) | {link.tool for link in each.move.links.values()}
    return kept[::-1]


def _spare_parts(played: list[Played], cited: list[Played]) -> list[list[Played]]:
    """Returns groups of steps that may not be needed, the largest first."""
    others = [
        each for each in played if each not in cited and each.move.action in ("call", "click", "reload")
    ]
    readers = {
        each.move.tool: [e for e in others if e.move.tool == each.move.tool]
        for each in others
        if _is_reading(each)
    }
    return [*readers.values(), *([each] for each in reversed(others) if not _is_reading(each))]

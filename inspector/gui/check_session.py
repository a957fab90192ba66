"""The window's check: how far it has come, and what it found. It knows nothing of Qt."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from inspector.audit.reports.places import Places
from inspector.check.report import CheckFinding, CheckReport
from inspector.check.run import CheckOptions, Progress, check
from inspector.check.verification import Verification, verify_repair
from inspector.model.errors import InspectorError
from inspector.model.settings import Settings


class CheckSession:
    def __init__(self, target: str, settings: Settings, root: Path, notify: Callable[[], None]) -> None:
        """Files below `root` are named relative to it."""
        self.target, self.settings, self.root = target, settings, root
        self.running = True
        self.task: asyncio.Task[None] | None = None
        # What it may do on the target.
        self.allowed = ""
        self.progress = Progress("Opening the page", 0, 0, 0)
        # In the order in which they were proved.
        self.announced: list[CheckFinding] = []
        self.report: CheckReport | None = None
        # Why it ended with no report, unless it was cancelled.
        self.failure = ""
        # By reproduction. None stands for one that is running.
        self.verifications: dict[str, Verification | None] = {}
        self._notify = notify

    @property
    def findings(self) -> list[CheckFinding]:
        """Returns bugs and suspects as people read them. Until the end, they are the bugs proved so far."""
        if self.report is None:
            return [*map(Places(self.target, root=self.root).located, self.announced)]
        report = self.report.located(self.root)
        return [*report.bugs, *report.suspects]

    def has_recorded(self, path: Path | None) -> bool:
        report = self.report
        found = [*self.announced, *([*report.bugs, *report.suspects, *report.accepted] if report else [])]
        return any(each.recording and Path(each.recording).resolve() == path for each in found)

    async def run(self, out: Path, *, allow_writes: bool, seconds: float) -> None:
        options = CheckOptions(allow_writes, seconds, out, self._started, self._progressed, self._proved)
        try:
            self.report = await check(self.target, self.settings, options)
        except InspectorError as error:
            self.failure = str(error)

    def end(self) -> None:
        self.running = False
        self._notify()

    async def verify(self, reproduction: str) -> None:
        self.verifications[reproduction] = None
        self._notify()
        try:
            self.verifications[reproduction] = await verify_repair(Path(reproduction), self.settings)
        except InspectorError as error:
            self.verifications[reproduction] = Verification("unknown", str(error))
        finally:
            if self.verifications[reproduction] is None:
                del self.verifications[reproduction]
            self._notify()

    def _started(self, sentence: str) -> None:
        self.allowed = sentence
        self._notify()

    def _progressed(self, progress: Progress) -> None:
        self.progress = progress

    def _proved(self, bug: CheckFinding) -> None:
        self.announced.append(bug)
        self._notify()

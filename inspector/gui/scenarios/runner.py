"""Runs scenarios on the window's own page, so that every panel follows and a failure can be inspected."""

import asyncio
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from inspector.core.inspector import Inspector
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InputError, InspectorError
from inspector.model.settings import Settings, settings_with
from inspector.scenarios.references import Scope, references_in
from inspector.scenarios.runner import ScenarioRun
from inspector.scenarios.scenario import PlacedStep, Scenario, StepResult
from inspector.targets.resolve import anchored


@dataclass(eq=False)
class RunAttempt:
    scenario: Scenario
    settings: Settings
    # As it was run. Its lines mean nothing once the text has changed.
    text: str
    run: ScenarioRun | None = None
    inspector: Inspector | None = None
    # Why the page did not open.
    error: str = ""
    ended: bool = False

    @property
    def variables(self) -> dict[str, str]:
        in_target = references_in(self.settings.target or "")
        places = {name: Path(place).name for name, place in self.scenario.variables.items()}
        return {found.variable: "the target" for _, found in in_target if found.variable} | places

    @property
    def results(self) -> list[StepResult]:
        return self.run.results if self.run else []

    @property
    def failure(self) -> StepResult | None:
        return next((result for result in self.results if not result.passed), None)

    @property
    def upcoming(self) -> PlacedStep | None:
        return self.run.upcoming if self.run and not self.ended else None

    @property
    def verdict(self) -> str:
        if self.error or self.failure:
            return "failed"
        if not self.ended:
            return "running"
        return "passed" if len(self.results) == len(self.scenario.steps) else "stopped"


async def _tear_down(run: ScenarioRun, stopped: asyncio.Task[None] | None) -> None:
    if stopped is not None:
        await asyncio.wait([stopped])
    run.abandon()
    await run.finish()


class WindowRunner:
    def __init__(self, context: WindowContext, environment: Mapping[str, str]) -> None:
        # The newest of each file.
        self.attempts: dict[Path, RunAttempt] = {}
        self.current: RunAttempt | None = None
        self.waiting: deque[RunAttempt] = deque()
        # Those that were started together.
        self.batch: list[RunAttempt] = []
        self._context, self._environment = context, environment
        self._task: asyncio.Task[None] | None = None
        self._pausing = False
        self._replaced: Inspector | None = None
        context.selection.subscribe(self._follow_page)

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def paused(self) -> bool:
        return not self.busy and bool(self.waiting or (self.current and not self.current.ended))

    def start(self, attempts: Iterable[RunAttempt], *, stepping: bool) -> None:
        self.stop()
        self.batch, self._pausing = list(attempts), stepping
        for attempt in self.batch:
            self.attempts.pop(attempt.scenario.file, None)
        self._task = self._context.start(self._play_after(self._task), "Running scenarios…")

    def resume(self, *, stepping: bool) -> None:
        if not self.busy:
            self._pausing = stepping
            self._task = self._context.start(self._play(), "Running scenarios…")

    def pause(self) -> None:
        self._pausing = True

    def stop(self) -> None:
        """The teardown still runs, unless this is the second stop or the page has gone."""
        attempt, stopped = self.current, self._task
        if stopped is not None:
            stopped.cancel()
        unfinished = attempt is not None and not attempt.ended
        self._end()
        if attempt and attempt.run and unfinished and attempt.inspector is self._context.selection.live:
            self._task = self._context.start(_tear_down(attempt.run, stopped), "Running the teardown…")
        self._context.selection.notify()

    def _end(self) -> None:
        self.waiting.clear()
        if self.current is not None:
            self.current.ended = True

    async def _play_after(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier is not None:
            await asyncio.wait([earlier])
        self.waiting.extend(self.batch)
        await self._play()

    async def _play(self) -> None:
        try:
            while await self._advance() and not self._pausing:
                self._context.selection.notify()
        except BaseException:
            self._end()
            raise

    async def _advance(self) -> bool:
        """Makes one step, on a new page if a scenario begins. Returns whether to go on."""
        attempt = self.current
        if attempt is None or attempt.ended:
            attempt = self.current = self.waiting.popleft()
            self.attempts[attempt.scenario.file] = attempt
            await self._open(attempt)
        if attempt.run is None or attempt.error:
            attempt.ended = True
            return False
        self._context.selection.follow()
        failed_before = attempt.failure
        await attempt.run.step()
        if attempt.run.upcoming is None:
            # This also judges the background calls that nothing awaited.
            attempt.run.summary()
            attempt.ended = True
        return attempt.failure is failed_before and bool(self.waiting or not attempt.ended)

    async def _open(self, attempt: RunAttempt) -> None:
        # Unless told otherwise the window asks a person about dialogs, which `run` never does.
        settings = settings_with(attempt.settings, {"dialogs": attempt.settings.dialogs})
        self._replaced = self._context.selection.inspector
        try:
            target = settings.target or ""
            if any(references_in(target)):
                target = Scope(lambda _: None, self._environment).resolve_text(target)
                target = anchored(target, attempt.scenario.file.parent)
            await self._context.open(target, settings=settings)
            if attempt.run is None:
                raise InputError("The scenario's page was not opened.")
            attempt.error = self._context.unopened or ""
        except InspectorError as error:
            attempt.error = str(error)

    def _follow_page(self) -> None:
        attempt, inspector = self.current, self._context.selection.inspector
        if attempt is None or attempt.ended:
            return
        if attempt.run is None:
            # The page is about to load, and its recording must know the secrets first.
            if inspector is not None and inspector is not self._replaced:
                attempt.inspector = inspector
                attempt.run = ScenarioRun(attempt.scenario, inspector, dict(self._environment))
        elif inspector is not attempt.inspector:
            self.stop()

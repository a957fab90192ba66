"""A warm page that is put back to its start for each run."""

from collections.abc import Iterable
from contextlib import suppress

from inspector.core.inspector import Inspector
from inspector.core.page.scheduling_control import SchedulingControl
from inspector.core.wait_until import comes_true
from inspector.model.errors import InputError, SetupError
from inspector.races.live.page_run import PageRun
from inspector.races.live.run_variance import RunVariance
from inspector.races.loading import Race
from inspector.races.search_space import Budget, Stopped
from inspector.scenarios.executor import Executor
from inspector.scenarios.scenario import PlacedStep


class ReusablePage:
    def __init__(
        self, inspector: Inspector, url: str, budget: Budget, *, clears_storage: bool = True
    ) -> None:
        """The inspector is open already."""
        self.scheduler = SchedulingControl(inspector, clears_storage=clears_storage)
        self.run: PageRun | None = None
        self._url, self._budget = url, budget
        self._first_tools: set[str] | None = None

    async def fresh(self, race: Race, variance: RunVariance) -> PageRun:
        self._budget.spend_run()
        self.leave()
        scheduler, executor = self.scheduler, Executor(self.scheduler.inspector)
        for name in (*race.variables, *race.secrets_in_target):
            with suppress(InputError):
                executor.scope.learn_variable(name)
        await scheduler.clear()
        if not all(placed.step.http for placed in race.reset):
            await self._load(race)
        await _prepare(executor, race.reset, "reset")
        await self._load(race)
        await _prepare(executor, race.steps, "setup")
        if any(placed.step.http for placed in race.steps[-1:]):
            await self._load(race)
        self.run = PageRun(race, scheduler, executor, variance)
        return self.run

    def leave(self) -> None:
        if self.run:
            self.run.abandon()
        self.run = None

    async def _load(self, race: Race) -> None:
        """Sites register their tools late. The first load shows which to wait for."""
        inspector = self.scheduler.inspector
        await self.scheduler.load(self._url)
        if self._first_tools is None:
            calls = any(placed.step.call for steps in race.lanes.values() for placed in steps.values())
            tools = await inspector.list_tools() if calls and (inspector.tools or not race.steps) else []
            self._first_tools = {tool.name for tool in tools}
        wanted = self._first_tools
        await comes_true(
            lambda: wanted <= {tool.name for tool in inspector.tools},
            inspector.recording,
            inspector.settings.timeout,
        )


async def _prepare(executor: Executor, steps: Iterable[PlacedStep], phase: str) -> None:
    for placed in steps:
        result = await executor.run(placed)
        if result.broken:
            raise SetupError(result.explanation)
        if not result.passed:
            raise Stopped(f"{phase}-failed", f"A {phase} step failed at {result.explanation}")

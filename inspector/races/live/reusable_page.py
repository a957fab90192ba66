"""A warm page that is put back to its start for each run."""

from collections import Counter
from collections.abc import Iterable

from inspector.core.inspector import Inspector
from inspector.core.page.reset import PageReset
from inspector.core.page.scheduling_control import SchedulingControl
from inspector.model.errors import SetupError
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
        self.inspector, self.scheduler, self._budget = inspector, SchedulingControl(inspector), budget
        self.reset = PageReset(inspector, url, clears_storage=clears_storage)
        self.run: PageRun | None = None
        self._rules = inspector.network_rules

    async def fresh(self, race: Race, variance: RunVariance) -> PageRun:
        self._budget.spend_run()
        self.leave()
        executor = Executor(self.inspector)
        executor.learn_secrets(race)
        await self.reset.clear()
        if self.inspector.network_rules != self._rules:
            # What one run's `network` steps did is not for the next.
            await self.inspector.set_network(self._rules)
        if not all(placed.step.kind.outside_page for placed in race.reset):
            await self._load(race)
        await _prepare(executor, race.reset, "reset")
        await self._load(race)
        await _prepare(executor, race.steps, "setup")
        if race.steps and race.steps[-1].step.kind.outside_page:
            await self._load(race)
        self.run = PageRun(race, self.scheduler, executor, variance)
        return self.run

    def leave(self) -> None:
        if self.run:
            self.run.abandon()
        self.run = None

    async def _load(self, race: Race) -> None:
        await self.reset.load()
        if self.reset.first_tools is None:
            calls = any(placed.step.call for steps in race.lanes.values() for placed in steps.values())
            tools = (
                await self.inspector.list_tools() if calls and (self.reset.tools or not race.steps) else []
            )
            self.reset.first_tools = Counter(tool.name for tool in tools)


async def _prepare(executor: Executor, steps: Iterable[PlacedStep], phase: str) -> None:
    for placed in steps:
        result = await executor.run(placed)
        if result.broken:
            raise SetupError(result.explanation)
        if not result.passed:
            raise Stopped(f"{phase}-failed", f"A {phase} step failed at {result.explanation}")

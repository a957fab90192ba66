"""Opens the pages for a race file, and searches it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from inspector.browser.launcher import Browser
from inspector.core.diagnostics.messages import works_only_here
from inspector.core.inspector import Inspector
from inspector.model.settings import Settings
from inspector.races.graph import Graph
from inspector.races.live.calibration import Calibration, Knowledge
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.live.subject import Diverged, PageSubject
from inspector.races.loading import Race
from inspector.races.report import Report
from inspector.races.search import conclude, fill
from inspector.races.subject import Budget, Stopped
from inspector.scenarios.loading import require_variables
from inspector.scenarios.runner import target_of
from inspector.targets.resolve import serve

_MERGE_NOTE = (
    "States that looked the same were joined, so what differs only out of sight may be missed (--no-merge)."
)
_BLIND_NOTE = "No step changed anything in sight, so a lost update could not show. Give `state`."


class Pages:
    """Opens pages on one served copy of the target, so that their addresses are the same."""

    def __init__(
        self, stack: AsyncExitStack, url: str, settings: Settings, browser: Browser, budget: Budget
    ) -> None:
        self.url = url
        self._stack, self._settings, self._browser, self._budget = stack, settings, browser, budget

    async def open(self) -> ReusablePage:
        inspector = Inspector(self.url, self._settings, shared_browser=self._browser)
        await self._stack.enter_async_context(inspector)
        table = ReusablePage(inspector, inspector.url, self._budget)
        self._stack.callback(table.leave)
        return table


@asynccontextmanager
async def pages_for(
    race: Race, settings: Settings, browser: Browser | None, budget: Budget
) -> AsyncIterator[Pages]:
    require_variables(race)
    target = target_of(race, settings)
    # Nobody is there to answer a dialog.
    settings = settings.model_copy(update={"dialogs": "dismiss"} if settings.dialogs == "ask" else {})
    async with AsyncExitStack() as stack:
        url = stack.enter_context(serve(target))
        browser = browser or await stack.enter_async_context(Browser(settings))
        yield Pages(stack, url, settings, browser, budget)


async def search_page(
    race: Race,
    settings: Settings | None = None,
    *,
    browser: Browser | None = None,
    budget: Budget | None = None,
    jobs: int = 1,
    merge: bool = True,
) -> Report:
    """`budget` shows the progress, and takes a cancellation."""
    budget, knowledge, graph, stop = budget or Budget(), Knowledge(), Graph(), None
    async with pages_for(race, settings or race.settings(), browser, budget) as pages:
        tables = [await pages.open()]
        subject = PageSubject(race, tables, knowledge, budget, merge)
        rehearsal = Calibration(race, tables[0], knowledge)
        try:
            budget.activity = "Learning what differs between identical runs"
            await rehearsal.prepare()
            if jobs > 1 and (
                race.reset or knowledge.writes_to_a_server or not tables[0].stage.clears_storage
            ):
                knowledge.notes[
                    "The runs share a server or a profile, so they were played one at a time."
                ] = None
            else:
                tables += [await pages.open() for _ in range(jobs - 1)]
            budget.activity = "Searching"
            # What did not repeat may be noise that is new, or else state that merging cannot see.
            for attempts_left, merges in zip((2, 1, 0), (merge, merge, False), strict=True):
                subject, graph = PageSubject(race, tables, knowledge, budget, merges), Graph(merge=merges)
                try:
                    await fill(graph, subject.players(), budget)
                    break
                except Diverged as diverged:
                    if not attempts_left:
                        raise
                    await rehearsal.repeat(diverged.schedule)
            _require_every_step_ran(subject)
        except Stopped as stopped:
            stop = stopped
        report = await conclude(subject, graph, budget, stop)
        report.notes = _notes(subject, report, asked_to_merge=merge)
        recording = tables[0].stage.inspector.recording
        report.stand_ins = works_only_here(recording)
        return recording.redactor.scrub(report)


def _require_every_step_ran(subject: PageSubject) -> None:
    """A misspelt tool or selector is refused in every order, and would otherwise pass for race-free."""
    for lane, at in subject.operations:
        if (lane, at) not in subject.knowledge.ran:
            placed = subject.race.lanes[lane][at]
            reason = subject.knowledge.obstacles.get((lane, at), "the step before it never ended").rstrip(".")
            where = f"{placed.step.label} ({placed.file.name}:{placed.line})"
            raise Stopped("step-never-ran", f"{where} succeeded in no schedule: {reason}.")


def _notes(subject: PageSubject, report: Report, *, asked_to_merge: bool) -> list[str]:
    knowledge = subject.knowledge
    notes = [*knowledge.notes, *([_MERGE_NOTE] if report.merged else [])]
    if asked_to_merge and not subject.merge:
        notes.append("States that looked the same went on differently, so none were joined.")
    if report.complete:
        notes += [] if knowledge.seen_acting else [_BLIND_NOTE]
        notes += [
            f"The invariant “{each.title}” had nothing to check in any schedule."
            for each in subject.race.invariants
            if each.title not in knowledge.applied_invariants
        ]
    return notes

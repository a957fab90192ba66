"""Opens the pages for a race file, and searches it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from inspector.browser.launcher import Browser
from inspector.core.diagnostics.messages import works_only_here
from inspector.core.inspector import Inspector
from inspector.model.network import STOP_WRITES
from inspector.model.settings import Settings
from inspector.races.live.calibration import Calibration, Knowledge
from inspector.races.live.page_search_space import Diverged, PageSearchSpace
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.loading import Race
from inspector.races.report import Report
from inspector.races.search import conclude, fill
from inspector.races.search_space import Budget, Stopped
from inspector.races.state_graph import StateGraph
from inspector.scenarios.loading import require_variables
from inspector.scenarios.restart import reset_of
from inspector.scenarios.runner import target_of
from inspector.targets.resolve import serve

_MERGE_NOTE = (
    "States that looked the same were joined, so what differs only out of sight may be missed (--no-merge)."
)
_SHARED_NOTE = "The runs share a server or a profile, so they were played one at a time."
_BLIND_NOTE = "No step changed anything in sight, so a lost update could not show. Give `state`."


class PageOpener:
    """Opens pages on one served copy of the target, so that their addresses are the same."""

    def __init__(
        self,
        stack: AsyncExitStack,
        url: str,
        race: Race,
        settings: Settings,
        browser: Browser,
        budget: Budget,
    ) -> None:
        self.url, self._rules = url, race.write_rules
        self._stack, self._settings, self._browser, self._budget = stack, settings, browser, budget

    async def open(self) -> ReusablePage:
        inspector = Inspector(self.url, self._settings, shared_browser=self._browser, network=self._rules)
        await self._stack.enter_async_context(inspector)
        page = ReusablePage(inspector, inspector.url, self._budget)
        self._stack.callback(page.leave)
        return page


def take_project_reset(race: Race, settings: Settings) -> None:
    # A server that no write reaches needs no putting back.
    if not race.reset and STOP_WRITES not in race.write_rules:
        race.reset = reset_of(settings).steps


@asynccontextmanager
async def page_opener(
    race: Race, settings: Settings, browser: Browser | None, budget: Budget
) -> AsyncIterator[PageOpener]:
    require_variables(race)
    take_project_reset(race, settings)
    target = target_of(race, settings)
    # Nobody is there to answer a dialog.
    settings = settings.model_copy(update={"dialogs": "dismiss"} if settings.dialogs == "ask" else {})
    async with AsyncExitStack() as stack:
        url = stack.enter_context(serve(target))
        browser = browser or await stack.enter_async_context(Browser(settings))
        yield PageOpener(stack, url, race, settings, browser, budget)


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
    budget, knowledge, graph, stop = budget or Budget(), Knowledge(), StateGraph(), None
    async with page_opener(race, settings or race.settings(), browser, budget) as opener:
        pages = [await opener.open()]
        space = PageSearchSpace(race, pages, knowledge, budget, merge)
        calibration = Calibration(race, pages[0], knowledge)
        try:
            budget.activity = "Learning what differs between identical runs"
            await calibration.prepare()
            shared = race.reset or knowledge.writes_to_a_server or not pages[0].reset.clears_storage
            if jobs > 1 and shared:
                knowledge.notes[_SHARED_NOTE] = None
            else:
                pages += [await opener.open() for _ in range(jobs - 1)]
            budget.activity = "Searching"
            # What did not repeat may be a new random value, or else state that merging cannot see.
            for attempts_left, merges in zip((2, 1, 0), (merge, merge, False), strict=True):
                space = PageSearchSpace(race, pages, knowledge, budget, merges)
                graph = StateGraph(merge=merges)
                try:
                    await fill(graph, space.players(), budget)
                    break
                except Diverged as diverged:
                    if not attempts_left:
                        raise
                    await calibration.repeat(diverged.schedule)
            _require_every_step_ran(space)
        except Stopped as stopped:
            stop = stopped
        report = await conclude(space, graph, budget, stop)
        report.notes = _notes(space, report, asked_to_merge=merge)
        recording = pages[0].inspector.recording
        report.stand_ins = works_only_here(recording)
        return recording.redactor.scrub(report)


def _require_every_step_ran(space: PageSearchSpace) -> None:
    """A misspelt tool or selector is refused in every order, and would otherwise pass for race-free."""
    for lane, at in space.operations:
        if (lane, at) not in space.knowledge.ran:
            placed = space.race.lanes[lane][at]
            reason = space.knowledge.obstacles.get((lane, at), "the step before it never ended").rstrip(".")
            where = f"{placed.step.label} ({placed.file.name}:{placed.line})"
            raise Stopped("step-never-ran", f"{where} succeeded in no schedule: {reason}.")


def _notes(space: PageSearchSpace, report: Report, *, asked_to_merge: bool) -> list[str]:
    knowledge = space.knowledge
    notes = [*knowledge.notes, *([_MERGE_NOTE] if report.merged else [])]
    if asked_to_merge and not space.merge:
        notes.append("States that looked the same went on differently, so none were joined.")
    if report.complete:
        notes += [] if knowledge.seen_acting else [_BLIND_NOTE]
        notes += [
            f"The invariant “{each.title}” had nothing to check in any schedule."
            for each in space.race.invariants
            if each.title not in knowledge.applied_invariants
        ]
    return notes

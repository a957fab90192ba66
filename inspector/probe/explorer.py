"""Decides what to do next: first get every tool to work, then run the experiments, the likeliest first."""

import asyncio
import heapq
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count

from inspector.analysis.screen_map import app_map
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.history import key_of
from inspector.audit.behaviour.judge import judge
from inspector.audit.findings import Finding, ProbeCoverage
from inspector.audit.words import nouns_of
from inspector.model.controls import Control
from inspector.model.errors import SetupError, SiteError
from inspector.model.schemas import flatten
from inspector.model.tools import Tool
from inspector.probe.discovery import Discovery, Place, Worked
from inspector.probe.experiments import Experiments, Job, Priority
from inspector.probe.page import ProbedPage, wait_for_all_tools
from inspector.probe.site import BudgetSpent, Site

_TRIES_PER_PRIORITY = 7
_BY_TRIES = (Priority.NEW_SCREEN, Priority.FIRST_EXPERIMENTS, Priority.CONTROLS, Priority.THOROUGH)
_MOST_FAULTS = 5
_MOST_CONTROLS = 24
_MOST_SCREENS_PRESSED = 8


class Explorer:
    def __init__(self, first: ProbedPage, on_job_done: Callable[[], None] = lambda: None) -> None:
        self.site: Site = first.site
        self.pages = [first]
        self.discovery = Discovery(
            self.site, first.inspector.settings.seed or 0, self._on_place, self._on_worked
        )
        # Jobs of this priority and later ones are left undone.
        self.cutoff = Priority.LAST + 1
        self.runs_experiments = True
        self.done = 0
        # Why a page could not be opened anew.
        self.faults: list[str] = []
        self._on_job_done = on_job_done
        self._queue: list[tuple[int, int, int, Job]] = []
        self._serial = count()
        self._running: list[int] = []
        self._stirred = asyncio.Event()
        self._experimented: set[str] = set()
        self._is_spent = False

    @property
    def waiting(self) -> int:
        return len(self._queue) + len(self._running)

    @property
    def complete(self) -> bool:
        return not (self.waiting or self._is_spent or self.faults)

    @property
    def next_priority(self) -> int:
        return self._queue[0][0] if self._queue else Priority.LAST + 1

    @property
    def is_discovering(self) -> bool:
        return any(priority <= Priority.CONTROLS for priority in self._running if priority != Priority.PROOF)

    async def until_a_job_is_done(self) -> None:
        self._stirred.clear()
        await self._stirred.wait()

    async def begin(self, patience: float | None = None) -> None:
        page = self.pages[0]
        await wait_for_all_tools(page.inspector, patience)
        self.site.first_tools = Counter(tool.name for tool in page.inspector.tools)
        self.site.forms |= {(form.frame_name, form.tool): form for form in await page.inspector.forms()}
        await page.begin()
        await self.discovery.note_place(page, always=True)

    def add(self, priority: Priority, job: Job, turn: int = 0) -> None:
        """Jobs of one priority go by their `turn`, so that no tool's second comes before another's first."""
        heapq.heappush(self._queue, (priority, turn, next(self._serial), job))
        self._stirred.set()

    async def work(self, page: ProbedPage) -> None:
        """Does jobs on one page, until none is left that another page's job could add."""
        while not self._is_spent:
            if self.next_priority >= self.cutoff:
                if not self._running and not self._add_leftovers():
                    break
                if self.next_priority >= self.cutoff:
                    await self.until_a_job_is_done()
                continue
            priority, *_, job = heapq.heappop(self._queue)
            self._running.append(priority)
            try:
                await job(page)
            except BudgetSpent:
                self._is_spent = True
            except (SetupError, SiteError) as error:
                # A development server may be restarting. What has been found so far stands either way.
                page.is_lost = True
                self.faults.append(str(error))
                self._is_spent = len(self.faults) >= _MOST_FAULTS
            except asyncio.CancelledError:
                self._is_spent = True
                raise
            finally:
                self._running.remove(priority)
                self._stirred.set()
            self.done += 1
            self._on_job_done()
        self._stirred.set()

    def findings(self) -> list[Finding]:
        """Judges what all the pages have seen, together."""
        evidence = Evidence(seen for page in self.pages for seen in page.observations)
        return [
            *(each for page in self.pages for each in page.auditor.behaviour.bound_findings()),
            *judge(evidence),
        ]

    def _on_place(self, place: Place) -> None:
        self.add(
            Priority.NEW_SCREEN if place.is_new_screen else Priority.LATER_STATE,
            partial(self._read, place),
            place.depth,
        )
        screens = sum(each.is_new_screen for each in self.discovery.places)
        if self.site.policy.presses and place.is_new_screen and screens <= _MOST_SCREENS_PRESSED:
            self.add(
                Priority.CONTROLS if place.tools else Priority.LATER_STATE,
                partial(self._list_controls, place),
                place.depth,
            )

    async def _read(self, place: Place, page: ProbedPage) -> None:
        """Calls the tools that need nothing in turn, since the others may need their answers."""
        discovery = self.discovery
        for key in discovery.untried(place):
            tool = place.tools[key]
            if tool.read_only or (not discovery.inputs_at(place, key).required and not place.depth):
                await discovery.find_input(page, place, key)
        is_click = any(each.move.action == "click" for each in place.route[-4:]) and not place.is_new_screen
        for turn, key in enumerate(discovery.untried(place)):
            is_fresh = place.is_new_screen or not discovery.calls[key]
            priority = (
                Priority.NEW_SCREEN if is_fresh else Priority.VARIATIONS if is_click else Priority.LATER_STATE
            )
            soon = (place.depth - _is_akin(key, place)) * 100 + turn
            self.add(priority, partial(self._find_input, place, key, priority), soon)

    async def _find_input(self, place: Place, key: str, priority: Priority, page: ProbedPage) -> None:
        if key not in self.discovery.untried(place):
            return
        # A tool that may never work must not hold up the experiments on those that do.
        tries = len(self.discovery.calls[key]) // (2 if place.is_new_screen or _is_akin(key, place) else 1)
        due = _BY_TRIES[min(tries // _TRIES_PER_PRIORITY, len(_BY_TRIES) - 1)]
        if due > priority:
            self.add(due, partial(self._find_input, place, key, due), place.depth)
        else:
            await self.discovery.find_input(page, place, key)

    async def _list_controls(self, place: Place, page: ProbedPage) -> None:
        controls = await self.discovery.controls_at(page, place)
        for turn, control in enumerate(controls[:_MOST_CONTROLS]):
            is_early = turn < 12 and place.depth < 2
            priority = (
                Priority.LATER_STATE
                if not self.discovery.tools
                else Priority.CONTROLS
                if is_early
                else Priority.THOROUGH
            )
            self.add(
                priority,
                partial(self._press, place, control),
                place.depth * 100 + (not control.link) * 50 + turn,
            )

    async def _press(self, place: Place, control: Control, page: ProbedPage) -> None:
        await self.discovery.press(page, place, control)

    def _on_worked(self, worked: Worked) -> None:
        self._experimented.add(worked.move.tool)
        turns = Counter[Priority]()
        for priority, job in Experiments(self.discovery, worked).jobs() if self.runs_experiments else ():
            turns[priority] += 1
            self.add(priority, job, turns[priority])

    def _add_leftovers(self) -> bool:
        """A tool that never did anything still gets its experiments, with the input that came nearest."""
        discovery = self.discovery
        left = {
            k: each
            for k, each in (discovery.attempts | discovery.worked).items()
            if k not in self._experimented
        }
        for key, worked in left.items() if self.runs_experiments else ():
            if key in discovery.worked:
                self._on_worked(worked)
            else:
                self._experimented.add(key)
                for priority, job in Experiments(discovery, worked).broken_jobs():
                    self.add(max(priority, Priority.VARIATIONS), job)
        return self.next_priority < self.cutoff

    def coverage(self, *, with_screens: bool = True) -> ProbeCoverage:
        discovery, tools = self.discovery, dict[str, Tool]()
        for page in self.pages:
            tools |= {key_of(tool): tool for tool in page.auditor.registrations.met()}
        exercised = [key for key in tools if discovery.is_exercised(key)]
        screens = list(app_map(self.pages[0].inspector.recording).screens.values()) if with_screens else []
        visited = list(dict.fromkeys(screen.id for screen in screens if screen.visits))
        return ProbeCoverage(
            calls=self.site.calls,
            complete=self.complete,
            skipped_writes=self.site.policy.mode == "read-only"
            and not all(t.read_only for t in tools.values()),
            screens=visited,
            unvisited_screens=list(
                dict.fromkeys(screen.id for screen in screens if screen.id not in visited)
            ),
            exercised=sorted(exercised),
            not_exercised={
                key: discovery.why_not(key, tool, complete=self.complete)
                if self.pages[0].is_ours(tool)
                else "it belongs to another origin"
                for key, tool in sorted(tools.items())
                if key not in exercised
            },
        )


def _is_akin(key: str, place: Place) -> bool:
    """What was added is the likeliest thing to be changed or removed."""
    schema = place.tools[key].input_schema
    required, moves = (
        set(flatten(schema, schema)["required"]),
        [each.move for each in place.route if each.matters],
    )
    return any(nouns_of(key) & nouns_of(move.operand) or required & move.args.keys() for move in moves)

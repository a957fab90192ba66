"""Runs a scenario chapter by chapter in the window, and knows where in it the audience is."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from inspector.gui.races.view import RacesView
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InputError, InspectorError, SiteError, did_you_mean
from inspector.model.settings import Settings, settings_with
from inspector.scenarios.loading import require_variables
from inspector.scenarios.runner import ScenarioRun, target_of
from inspector.scenarios.scenario import PlacedStep, Scenario
from inspector.scenarios.tour_chapters import chapters_of, shown_by

# Autoplay leaves time to look at the result, and to read the caption aloud.
SECONDS_TO_LOOK, SECONDS_PER_WORD = 2.0, 0.3


def check(scenario: Scenario, settings: Settings, titles: list[str]) -> None:
    """Finds, before the audience does, what would stop the tour."""
    require_variables(scenario)
    target_of(scenario, settings)
    for placed in scenario.steps:
        where = f"{placed.file}:{placed.line_of(('show',))}"
        for shown in shown_by(placed):
            if isinstance(shown, Path) and not shown.is_file():
                raise InputError(f"{where}: There is no race file {shown}.")
            if isinstance(shown, str) and shown.casefold() not in map(str.casefold, titles):
                hint = did_you_mean(shown, titles)
                raise InputError(
                    f"{where}: There is no panel {shown!r}.{hint} Choose from {', '.join(titles)}."
                )


class Tour(QObject):
    def __init__(
        self,
        context: WindowContext,
        scenario: Scenario,
        settings: Settings,
        project: Settings | None,
        titles: list[str],
    ) -> None:
        super().__init__(context)
        self.scenario, self.settings, self.chapters = scenario, settings, chapters_of(scenario)
        # The chapter on show. It is behind the last one that ran after Back.
        self.place = 0
        self.autoplay = False
        self.failure: str | None = None
        self.run: ScenarioRun | None = None
        self._context, self._titles = context, {title.casefold(): title for title in titles}
        # What lies under a race file's own settings, if not the window's.
        self._project = project
        self._task: asyncio.Task[None] | None = None
        self._page: object = None
        # For each chapter that has run, the step that it left selected.
        self._ends: list[int] = []
        self._dwell = QTimer(self, singleShot=True)
        self._dwell.timeout.connect(self.next)

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def finished(self) -> bool:
        return not self.busy and not self.failure and self.place + 1 == len(self._ends) == len(self.chapters)

    @property
    def displaced(self) -> bool:
        return not self.busy and self._page is not self._context.selection.inspector

    @property
    def can_go_on(self) -> bool:
        has_run = self.place + 1 < len(self._ends)
        return not self.busy and (has_run or (not self.failure and self.place + 1 < len(self.chapters)))

    def begin(self, record: Path | None = None) -> None:
        self._dwell.stop()
        self.place, self.failure, self._ends = 0, None, []
        self._start(record, opening=True)

    def next(self) -> None:
        if self.can_go_on:
            self._turn_to(self.place + 1)

    def back(self) -> None:
        """Shows the previous chapter, and undoes nothing."""
        if self.place and not self.busy:
            self.autoplay = False
            self._turn_to(self.place - 1)

    def set_autoplay(self, on: bool) -> None:
        self.autoplay = on
        self._go_on()

    async def chapter_done(self) -> None:
        if self._task is not None:
            await asyncio.wait([self._task])

    async def stop(self) -> None:
        """The page stays open, and the scenario's teardown is still run."""
        self.set_autoplay(False)
        if self._task is not None:
            self._task.cancel()
        await self.chapter_done()
        await self._tear_down()

    def _turn_to(self, place: int) -> None:
        self._dwell.stop()
        self.place = place
        if place == len(self._ends):
            self._start()
            return
        self._context.selection.select(self._ends[place])
        self._reveal_until(place)
        self._go_on()

    def _start(self, record: Path | None = None, *, opening: bool = False) -> None:
        self._task = self._context.start(self._play(record, opening=opening))
        self._task.add_done_callback(lambda _: self._go_on())
        self._context.selection.notify()

    def _go_on(self) -> None:
        self._dwell.stop()
        if self.autoplay and self.can_go_on:
            words = len(self.chapters[self.place].caption.split())
            self._dwell.start(round((SECONDS_TO_LOOK + words * SECONDS_PER_WORD) * 1000))
        self._context.selection.notify()

    async def _play(self, record: Path | None, *, opening: bool) -> None:
        selection = self._context.selection
        try:
            if opening:
                await self._open(record)
            selection.follow()
            self._reveal_until(self.place - 1)
            for placed in self.chapters[self.place].steps:
                await self._perform(placed)
        except InspectorError as error:
            self.failure = str(error)
            await self._tear_down()
        finally:
            self._page = selection.inspector
            self._ends.append(selection.number)

    async def _open(self, record: Path | None) -> None:
        await self._tear_down()
        context, settings, earlier = self._context, self.settings, self._context.selection.inspector
        # The audience watches one window, and a scenario answers the page's dialogs itself.
        fixed = {"headless": settings.headless, "dialogs": settings.dialogs}
        self.run = None
        await context.open(target_of(self.scenario, settings), record, settings_with(settings, fixed))
        if (live := context.selection.live) is None or live is earlier:
            raise InputError(context.unopened or "The tour's page was not opened.")
        self.run, self._page = ScenarioRun(self.scenario, live), live

    async def _perform(self, placed: PlacedStep) -> None:
        assert self.run is not None
        shown = shown_by(placed)
        for title in shown:
            if isinstance(title, str):
                self._context.reveal.emit(self._titles[title.casefold()])
        if not (result := await self.run.step()).passed:
            raise InputError(f"{placed.file.name}:{result.line}: {result.label}\n{result.message}")
        for file in shown:
            if isinstance(file, Path):
                await self._search(file)

    async def _search(self, file: Path) -> None:
        self._context.reveal.emit("Races")
        view = self._context.part(RacesView)
        if (search := view.open_file(file, self._project)) is None:
            raise InputError(f"{file.name} cannot be searched while another search runs.")
        await search
        if view.report is not None and not view.report.complete:
            raise SiteError(f"{file.name}\n{view.report.verdict}")

    def _reveal_until(self, place: int) -> None:
        """Puts the panels as that chapter left them, whatever the presenter has looked at since."""
        steps = (placed for chapter in self.chapters[: place + 1] for placed in chapter.steps)
        shown = (each for placed in steps for each in shown_by(placed))
        titles = [
            "Inspect",
            *(self._titles[each.casefold()] if isinstance(each, str) else "Races" for each in shown),
        ]
        for title in reversed(dict.fromkeys(reversed(titles))):
            self._context.reveal.emit(title)

    async def _tear_down(self) -> None:
        if self.run is not None and self._page is self._context.selection.live:
            self.run.abandon()
            while self.run.upcoming:
                await self.run.step()

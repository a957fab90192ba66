"""The Races view: search a race file or recorded steps, see the counterexample, and check the repair."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QMenu

from inspector.browser.launcher import Browser
from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.base import choose_file, confirm
from inspector.gui.races.graph import MOST_EDGES_DRAWN, StateGraphView
from inspector.gui.races.swimlanes import RaceFindingDetail
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import Label, LineLabel, add_item, button, menu_button, text_field
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row, scrolling, splitter
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.window_context import WindowContext
from inspector.model.calls import Outcome
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.model.text import counted, shorten
from inspector.races import counterexample, explore, from_access
from inspector.races.from_recording import accesses_in, race_in
from inspector.races.live.search_page import search_page
from inspector.races.loading import Race, load_race
from inspector.races.report import RaceFinding, Report
from inspector.races.search_space import Budget
from inspector.races.shrinking import Played
from inspector.targets.resolve import anchored

_PROGRESS_MS = 200
_LEGEND = "Each dot is a state, and each line a move. Shaded paths lead to a failure."
_LEGEND += " A person's moves are dashed."
_CUT = f" Only the first {MOST_EDGES_DRAWN:,} moves are drawn."


class RacesView(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.race: Race | None = None
        self.report: Report | None = None
        # How the counterexample went when the repair was verified.
        self.verified: Played | None = None
        # Without one, each search starts a browser of its own.
        self.browser: Browser | None = None
        self._settings, self._budget = context.settings, Budget()
        self._busy, self._lane_marks = False, dict[str, Symbol]()
        self._ticker = QTimer(self, interval=_PROGRESS_MS)
        self._ticker.timeout.connect(self._show_progress)

        self.summary = LineLabel(role="strong")
        self.target = text_field("Target to verify on", "Target to verify on", 190)
        guards = QMenu(self)
        guards.aboutToShow.connect(lambda: self._list_guards(guards))
        self._quick_button = menu_button("Quick analysis", guards, "flash-outline")
        self.open_button = button("Open race file…", lambda: context.start(self._choose_file()))
        self.search_button = button("Search the recording", self.find_in, primary=True)
        self.save_button = button("Save as scenario…", lambda: context.start(self._save()))
        self.verify_button = button("Verify repair", lambda: self._start(self.verify()), primary=True)
        replay = button("Replay in the page", lambda: context.start(self.replay(), "Replaying the race…"))
        on = Label("Repaired site", tone="muted")
        self._footer = row(
            replay, self.save_button, STRETCH, on, self.target, self.verify_button, role="footer"
        )
        self._stop = button("Stop", self.stop)
        self.progress, self.verdict = Callout(self._stop), Callout()
        self.graph = StateGraphView("Explored states")
        self._legend = Label(role="small", tone="muted", wrap=True)
        self._chooser = QComboBox()
        self._chooser.setAccessibleName("Finding")
        self._chooser.activated.connect(lambda _: self.invalidate())
        self._detail = RaceFindingDetail()
        states = column(self.graph, row(self._legend, role="footer", grow=self._legend), grow=self.graph)
        detail = scrolling(self._detail)
        finding = column(self._chooser, detail, self._footer, grow=detail)
        self.body = Explained(splitter((states, 4), (finding, 5), across=True), "source-branch")
        bar = row(self.summary, STRETCH, self._quick_button, self.open_button, self.search_button, role="bar")
        lay_out(self, column(bar, self.progress, self.verdict, self.body, grow=self.body))

    @property
    def finding(self) -> RaceFinding | None:
        findings = self.report.findings if self.report else []
        return findings[max(self._chooser.currentIndex(), 0)] if findings else None

    def refresh(self) -> None:
        self.open_button.setEnabled(not self._busy)
        for starter in (self._quick_button, self.search_button):
            starter.setEnabled(not self._busy and self.selection.recording is not None)
        self._footer.setVisible(playable := bool(self.race and self.finding))
        self._footer.setEnabled(playable and not self._busy)
        report = self.report
        if not self.is_new(id(report), id(self.verified), self._chooser.currentIndex(), self._busy):
            return
        if report is None:
            self.summary.say("")
            self.verdict.hide()
            advice = "Call a tool and use the page yourself, then search the recording: every order of "
            advice += "those steps is played on fresh pages. To see a race, try demo:ledger."
            self.body.explain("Searching…" if self._busy else "No search yet", "" if self._busy else advice)
            return
        counts = [counted(report.schedules, "schedule"), f"{report.counterexamples:,} failing"]
        counts += [counted(report.states, "state"), f"{report.merged:,} merged"]
        counts += [counted(report.runs, "page run")] if report.runs else []
        self.summary.say("  ·  ".join(counts))
        outcome: Outcome = "completed" if report.passed else "failed" if report.findings else "waiting"
        self.verdict.say(theme.OUTCOMES[outcome], report.verdict, " ".join(report.notes))
        self.graph.draw(report.edges, {lane: mark.tone for lane, mark in self._lane_marks.items()})
        self._legend.say(_LEGEND + (_CUT if len(report.edges) > MOST_EDGES_DRAWN else ""))
        self._detail.show_finding(self.finding, self.verified, self._lane_marks)
        self.body.show_content()

    def find_in(self, first: int = 1, last: int | None = None) -> asyncio.Task[None] | None:
        return self._start(self._search_recording(first, last))

    def find_in_selection(self) -> None:
        """Searches the selected steps, or the whole recording if only one is selected."""
        steps = self.selection.steps
        self.find_in(*((steps[0], steps[-1]) if len(steps) > 1 else ()))

    def stop(self) -> None:
        """Stops the search, which still reports what it has covered."""
        self._budget.cancelled = True

    async def search(self, race: Race, settings: Settings) -> None:
        self.race, self._settings = race, settings.model_copy(update={"headless": True, "pictures": False})
        self.target.setText(settings.target or "")
        self.report = self.verified = None
        self.invalidate()
        self._lane_marks = {
            lane: theme.ACTORS["agent" if any(each.step.call for each in steps.values()) else "human"]
            for lane, steps in race.lanes.items()
        }
        self._show(await search_page(race, self._settings, browser=self.browser, budget=self._budget))

    async def analyse(self, guarded: list[str]) -> None:
        model = from_access(await self.context.read(accesses_in), guarded=guarded)
        self.race = self.verified = None
        actors: dict[str, Symbol] = {str(actor): mark for actor, mark in theme.ACTORS.items()}
        self._lane_marks = {each.name: actors[each.actor] for each in model.operations}
        self._show(await asyncio.to_thread(explore, model))

    async def verify(self) -> None:
        race, found = self.race, self._counterexample()
        settings = self._settings.model_copy(
            update={"target": anchored(self.target.text(), self.context.folder)}
        )
        assert race is not None
        played = await counterexample.play_counterexample(
            found, settings, browser=self.browser, budget=self._budget
        )
        report = await search_page(race, settings, browser=self.browser, budget=self._budget)
        self.verified, self._settings = played, settings
        self._show(report)

    async def replay(self) -> None:
        found = self._counterexample()
        shown = {"headless": self.context.settings.headless}
        await self.context.open(str(self._settings.target), settings=self._settings.model_copy(update=shown))
        self.context.reveal.emit("Inspect")
        await counterexample.perform(found, self.context.require_live())

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None] | None:
        async def run() -> None:
            try:
                await work
            finally:
                self._busy = False
                self._ticker.stop()
                self.progress.hide()
                self.invalidate()

        if self._busy:
            work.close()
            return None
        self._busy, self._budget = True, Budget()
        self._ticker.start()
        self.invalidate()
        return self.context.start(run(), "Searching for races…")

    async def _search_recording(self, first: int, last: int | None) -> None:
        live = self.selection.inspector
        own = partial(
            race_in, settings=live.settings if live else self.context.settings, first=first, last=last
        )
        race, settings = await self.context.read(partial(own, target=live.target) if live else own)
        words = f"This opens {settings.target} and makes its calls for real, many times over."
        # A recording may be somebody else's.
        if live or await confirm(self, words, "Search", "Search for races"):
            await self.search(race, settings)

    async def _choose_file(self) -> None:
        if path := await choose_file(
            self, "Open a race file", self.context.folder, "Race files (*.yaml *.yml *.json)"
        ):
            self.open_file(path)

    def open_file(self, path: Path, project: Settings | None = None) -> asyncio.Task[None] | None:
        race = load_race(path)
        return self._start(self.search(race, race.settings(project or self.context.settings)))

    async def _save(self) -> None:
        found, start = self._counterexample(), self.context.folder / "race.yaml"
        if path := await choose_file(self, "Save as scenario", start, "Scenarios (*.yaml)", save=True):
            counterexample.write_race(found, self._settings, path)
            self.context.announced.emit(f"Saved {path}")

    def _list_guards(self, menu: QMenu) -> None:
        menu.clear()
        add_item(menu, "From declared reads and writes", lambda: self._start(self.analyse([])))
        declared = self.selection.snapshot.declared_map
        for each in declared.operations if declared else []:
            if each.reads and each.writes and not each.guarded:
                suppose = partial(lambda name: self._start(self.analyse([name])), each.name)
                add_item(menu, f"What if {each.name} were guarded?", suppose)

    def _counterexample(self) -> Race:
        if self.race is None or self.finding is None:
            raise InputError("There is no finding on a page to play.")
        return counterexample.counterexample_of(self.race, self.finding)

    def _show(self, report: Report) -> None:
        self.report = report
        self._chooser.clear()
        self._chooser.addItems([shorten(f"{each.kind}: {each.name}", 80) for each in report.findings])
        self._chooser.setVisible(len(report.findings) > 1)
        self.invalidate()

    def _show_progress(self) -> None:
        counts = f"{counted(self._budget.runs, 'page run')}, {counted(self._budget.states, 'state')}"
        self.progress.say(theme.OUTCOMES["running"], f"{self._budget.activity}…", counts)

"""The tour's caption, in type that a room can read, with its controls."""

from pathlib import Path

from PySide6.QtWidgets import QProgressBar

from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.base import choose_file
from inspector.gui.tour.presenter import Tour, check
from inspector.gui.widgets.controls import Label, button, icon_button
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row
from inspector.gui.widgets.notices import Callout
from inspector.gui.window_context import WindowContext
from inspector.model.settings import Settings, settings_with
from inspector.scenarios.loading import load_scenario
from inspector.scenarios.scenario import Scenario
from inspector.scenarios.tour_chapters import bundled_tour, without_site


class TourBar(Panel):
    def __init__(self, context: WindowContext, titles: list[str]) -> None:
        super().__init__(context)
        self.tour: Tour | None = None
        self._titles = titles
        self.caption, self.place = Label(role="caption", wrap=True), Label(role="small", tone="muted")
        self.back = icon_button("chevron-left", "Look back  Page Up", self._look_back)
        self.next = button("Next", self._go_on, primary=True)
        self.next.setToolTip(context.actions["next chapter"].toolTip())
        self.autoplay = icon_button(
            "play", "Go on without waiting for Next", self._toggle_autoplay, "Autoplay"
        )
        self.autoplay.setCheckable(True)
        self.again = icon_button("restart", "Start again", self._start_again)
        self.leave = icon_button("close", "End the tour", self.end)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setProperty("role", "wide")
        self.failure = Callout()
        controls = column(
            row(self.place, STRETCH, self.again, self.leave, gap=0),
            row(self.back, self.autoplay, self.next),
            STRETCH,
            gap=4,
        )
        self._strip = row(self.caption, controls, role="tour", grow=self.caption, gap=24)
        if (layout := self._strip.layout()) is not None:
            layout.setContentsMargins(20, 6, 12, 6)
        lay_out(self, self._strip, self._progress, self.failure)
        self.hide()

    async def present(
        self,
        scenario: Scenario,
        settings: Settings,
        record: Path | None = None,
        *,
        autoplay: bool = False,
        project: Settings | None = None,
    ) -> None:
        check(scenario, settings, self._titles)
        if self.tour is not None:
            await self.tour.stop()
        self.tour = Tour(self.context, scenario, settings, project, self._titles)
        self.tour.autoplay = autoplay
        self.context.presenting = True
        self.tour.begin(record)
        self.show()

    def end(self) -> None:
        if self.tour is not None:
            self.context.start(self.tour.stop())
        self.tour, self.context.presenting = None, False
        self.hide()
        self.selection.notify()

    def refresh(self) -> None:
        if (tour := self.tour) is None or tour.displaced:
            self.end()
            return
        total, could_go_on = len(tour.chapters), self.next.isEnabled()
        self.caption.say(tour.chapters[tour.place].caption)
        # Room for two lines, so that the panels below stay still.
        self.caption.setMinimumHeight(2 * self.caption.fontMetrics().lineSpacing() + 4)
        self.place.say(f"{tour.place + 1} of {total}" + (" · running…" if tour.busy else ""))
        self._progress.setRange(0, total)
        self._progress.setValue(tour.place + 1)
        self.back.setEnabled(tour.place > 0 and not tour.busy)
        self.again.setEnabled(not tour.busy)
        self.autoplay.setChecked(tour.autoplay)
        self.autoplay.setIcon(theme.icon("pause" if tour.autoplay else "play"))
        self.next.setText("Done" if tour.finished else "Next")
        if not tour.busy:
            self.next.setEnabled(tour.can_go_on or tour.finished)
        if self.next.isEnabled() and (self.is_new(tour) or not could_go_on):
            self.next.setFocus()
        where, _, why = (tour.failure or "").partition("\n")
        self.failure.say(theme.SEVERITIES["error"], where and f"The tour stopped. {where}", why)

    def _go_on(self) -> None:
        if self.tour is not None:
            (self.end if self.tour.finished else self.tour.next)()

    def _look_back(self) -> None:
        if self.tour is not None:
            self.tour.back()

    def _start_again(self) -> None:
        if self.tour is not None and not self.tour.busy:
            self.tour.begin()

    def _toggle_autoplay(self) -> None:
        if self.tour is not None:
            self.tour.set_autoplay(self.autoplay.isChecked())

    async def present_bundled(self) -> None:
        scenario, project = bundled_tour(), without_site(self.context.settings)
        await self.present(scenario, scenario.settings(project), project=project)

    async def present_chosen(self) -> None:
        kinds = "Scenarios (*.yaml *.yml *.json)"
        if path := await choose_file(self, "Present a scenario", self.context.folder, kinds):
            scenario, project = load_scenario(path), settings_with(self.context.settings, {"headless": True})
            await self.present(scenario, scenario.settings(project))

"""The Scenarios view: a folder's files, the editor, and the page that a scenario runs on."""

import asyncio
import json
from collections import Counter
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu

from inspector.exports.scenario.yaml_writer import scenario_text
from inspector.gui import theme, user_data
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.base import choose_folder
from inspector.gui.page.panel import PagePanel
from inspector.gui.scenarios.editor_document import EditorDocument
from inspector.gui.scenarios.env_variables import Variables
from inspector.gui.scenarios.file_list import FileList
from inspector.gui.scenarios.pre_run_checks import prepare
from inspector.gui.scenarios.run_progress import VERDICTS, Progress, line_marks
from inspector.gui.scenarios.runner import RunAttempt, WindowRunner
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import (
    Label,
    LineLabel,
    add_item,
    button,
    icon_button,
    menu_button,
    text_field,
)
from inspector.gui.widgets.layouts import STRETCH, lay_out, row, splitter
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree_nodes import TreeNode
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.targets.resolve import anchored

_FOLDERS = "scenario_folders"
_BLANK = "name: New scenario\ntarget: {target}\nsteps:\n  - call: {tool}\n    args: {{}}\n"


class ScenariosView(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.variables, self.file_list = Variables.of(context), FileList(context.folder)
        self.runner = WindowRunner(context, self.variables.environment)
        self._followed: tuple[object, ...] = ()
        self._has_folder = False
        self.files = NodeTree("Scenario files", flat=True)
        self.files.chosen.connect(lambda node: self._open(node.subject))
        self.document = EditorDocument(context, self.file_list, self.invalidate)
        self.progress = Progress(self.inspect_failure)
        self.progress.steps.chosen.connect(self._go_to_step)
        run_side = splitter((PagePanel(context), 1), (self.progress, 1))
        self._from_timeline = button(
            "From the timeline", lambda: context.start(self.add_recorded()), primary=True
        )
        self.body = Explained(
            splitter((self.files, 16), (self.document, 44), (run_side, 40), across=True),
            "script-text-outline",
            button("Open a folder…", lambda: context.start(self.choose_folder())),
            button("Write one", self.add_blank),
            self._from_timeline,
        )
        lay_out(self, self._make_bar(), self.body, grow=self.body)
        for remembered in user_data.recent(_FOLDERS)[:1]:
            if Path(remembered).is_dir():
                self.open_folder(Path(remembered))
        self._open(self.document.path or next(iter(self.file_list.paths), None))

    def _make_bar(self) -> QFrame:
        start, new = self.context.start, QMenu(self)
        add_item(new, "From the whole timeline", lambda: start(self.add_recorded()))
        add_item(new, "From the selected steps", lambda: start(self.add_recorded(self.selection.steps)))
        add_item(new, "Blank", self.add_blank)
        self._folder_name, self.tally = LineLabel(tone="muted"), Label(role="pill")
        self.target = text_field("Run on another target", "Target: the scenario's own", 250, clearable=True)
        self.run_button = button("Run", self._run_or_pause, primary=True)
        self.run_button.setMinimumWidth(theme.px(84))
        self.step_button = button("Step", lambda: self._go(stepping=True))
        self.all_button = button("Run all", lambda: start(self._begin(self.file_list.paths, stepping=False)))
        self.stop_button = button("Stop", self.runner.stop)
        buttons = self.run_button, self.step_button, self.all_button, self.stop_button
        for name, control in zip(("run", "step", "run all", "stop"), buttons, strict=True):
            control.setToolTip(self.context.actions[name].toolTip())
        self.variables_button = icon_button(
            "key-outline", "Values for ${env.NAME}", lambda: start(self._edit_variables()), "Variables"
        )
        return row(
            icon_button(
                "folder-open-outline", "Open a folder", lambda: start(self.choose_folder()), "Folder"
            ),
            menu_button("New", new, "plus"),
            *(self._folder_name, STRETCH, self.tally, self.variables_button, self.target),
            *(self.stop_button, self.step_button, self.all_button, self.run_button),
            role="bar",
        )

    def open_folder(self, folder: Path) -> None:
        with self.context.reporting():
            self.file_list.scan(folder)
            self._has_folder = True
            user_data.remember(_FOLDERS, str(folder))
            self._open(next(iter(self.file_list.paths), None))

    def add(self, text: str, stem: str) -> None:
        with self.context.reporting():
            self._open(self.file_list.add(text, stem))
            self.catch_up()
            self.document.editor.setFocus()

    def add_blank(self) -> None:
        recording = self.selection.recording if self.selection.inspector else None
        target = recording.info.target if recording else "localhost:5173"
        tool = next((tool.name for tool in self.selection.snapshot.tools.values()), "my_tool")
        self.add(_BLANK.format(target=json.dumps(target), tool=json.dumps(tool)), "scenario")

    async def add_recorded(self, steps: range | None = None) -> None:
        if (recording := self.selection.recording) is None or not recording.step_count:
            self.context.failed.emit("The timeline is empty. Open a page and use it, or open a recording.")
            return
        first, last = (steps[0], steps[-1]) if steps else (1, recording.step_count)
        stem, folder = user_data.file_stem(recording.info.target), self.file_list.folder
        self.add(await self.context.read(lambda own: scenario_text(own, first, last, folder=folder)), stem)

    def inspect_failure(self) -> None:
        if (attempt := self._attempt) and (failure := attempt.failure):
            if failure.recorded:
                self.selection.select(failure.recorded[-1])
            self.context.reveal.emit("Changes")

    def showEvent(self, event: QShowEvent) -> None:
        if self._has_folder:
            with self.context.reporting():
                self.file_list.scan(self.file_list.folder)
        paths = self.file_list.paths
        self._open(self.document.path if self.document.path in paths else next(iter(paths), None))
        super().showEvent(event)

    def refresh(self) -> None:
        runner, current = self.runner, self.runner.current
        position = (current, current and len(current.results))
        if position != self._followed and current is not None:
            self._followed = position
            self._follow(current)
        self._show_controls()
        attempt, path, paths = self._attempt, self.document.path, self.file_list.paths
        if not paths:
            advice = "Open a folder, or make one from what you did on the page."
            self.body.explain(
                "No scenarios in this folder" if self._has_folder else "No scenarios yet", advice
            )
            return
        self.body.show_content()
        verdicts = {file: each.verdict for file, each in runner.attempts.items()}
        on_screen = attempt is not None and attempt.inspector is self.selection.live
        as_run = attempt is not None and attempt.text == self.document.editor.text
        if self.is_new(
            paths, path, set(self.file_list.edits), verdicts, position, runner.busy, on_screen, as_run
        ):
            self.files.show_nodes([self._file_node(each, verdicts.get(each)) for each in paths], (path,))
            self.progress.show_attempt(attempt, busy=runner.busy, on_screen=on_screen)
            self.document.show_run(line_marks(attempt) if attempt and as_run else {})

    @property
    def _attempt(self) -> RunAttempt | None:
        return self.runner.attempts.get(self.document.path) if self.document.path else None

    @property
    def _can_continue(self) -> bool:
        """An edited scenario, or another that is not part of the run, starts from its beginning."""
        attempt = self._attempt
        as_run = attempt is not None and attempt.text == self.document.editor.text
        return self.runner.paused and attempt in self.runner.batch and as_run

    def _show_controls(self) -> None:
        runner, ready = self.runner, self.document.path is not None
        self.run_button.setText("Pause" if runner.busy else "Continue" if self._can_continue else "Run")
        self.run_button.setEnabled(ready or runner.busy)
        for control in (self.step_button, self.all_button, self.variables_button):
            control.setEnabled(ready and not runner.busy)
        self.stop_button.setEnabled(runner.busy or runner.paused)
        self._from_timeline.setEnabled(self.selection.step_count > 0)
        self._folder_name.say(str(self.file_list.folder) if self._has_folder else "")
        counts = Counter(each.verdict for each in runner.batch)
        tally = f"{counts['passed']} of {len(runner.batch)} passed"
        tally += f", {counts['failed']} failed" if counts["failed"] else ""
        self.tally.say(tally if len(runner.batch) > 1 else "", "bad" if counts["failed"] else "good")

    def _file_node(self, path: Path, verdict: str | None) -> TreeNode:
        spans = [TextRun(self.file_list.title(path))]
        spans += [TextRun("●", "warn")] if path in self.file_list.edits else []
        mark = VERDICTS.get(verdict or "", theme.Symbol("file-document-outline", "faint"))
        return TreeNode(path, [Cell(spans, mark)], subject=path, tip=str(path))

    def _open(self, path: Path | None) -> None:
        with self.context.reporting():
            self.document.open(path)

    def _follow(self, attempt: RunAttempt) -> None:
        file = attempt.scenario.file
        if file != self.document.path and file in self.file_list.paths:
            self._open(file)
        place = attempt.failure or attempt.upcoming
        if place and Path(place.file) == self.document.path and attempt.text == self.document.editor.text:
            self.document.editor.go_to(place.line)

    def _go_to_step(self, node: TreeNode) -> None:
        placed, result = node.subject
        if placed.file == self.document.path:
            self.document.editor.go_to((result or placed).line)
        on_screen = self._attempt and self._attempt.inspector is self.selection.inspector
        if on_screen and result and result.recorded:
            self.selection.select(result.recorded[-1])

    def _run_or_pause(self) -> None:
        if self.runner.busy:
            self.runner.pause()
        else:
            self._go(stepping=False)

    def _go(self, *, stepping: bool) -> None:
        if self._can_continue:
            self.runner.resume(stepping=stepping)
        elif self.document.path is not None:
            self.context.start(self._begin([self.document.path], stepping=stepping))

    async def _prepare(self, paths: list[Path]) -> list[RunAttempt]:
        self._open(self.document.path)
        texts, typed = {path: self.file_list.text(path) for path in paths}, self.target.text().strip()
        target = typed and anchored(typed, self.context.folder)
        return await asyncio.to_thread(prepare, texts, self.context.settings, target)

    async def _begin(self, paths: list[Path], *, stepping: bool) -> None:
        attempts = await self._prepare(paths)
        wanted = {name: place for each in attempts for name, place in each.variables.items()}
        if await self.variables.require(wanted) and not self.runner.busy:
            self.runner.start(attempts, stepping=stepping)

    async def _edit_variables(self) -> None:
        for attempt in await self._prepare([self.document.path] if self.document.path else []):
            if attempt.variables:
                await self.variables.ask(attempt.variables)
            else:
                self.context.announced.emit("This scenario reads no ${env.NAME}.")

    async def choose_folder(self) -> None:
        if folder := await choose_folder(self, "Open a folder of scenarios", self.file_list.folder):
            self.open_folder(folder)

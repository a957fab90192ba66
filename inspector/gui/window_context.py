"""Opens, saves and closes what the selection shows, and runs the work that panels start."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from inspector.core.inspector import Inspector
from inspector.files.writable import require_writable_folder
from inspector.gui import user_data
from inspector.gui.check_session import CheckSession
from inspector.gui.selection import Selection
from inspector.gui.unsaved_changes import Unsaved
from inspector.model.errors import InputError, InspectorError, SetupError
from inspector.model.settings import Settings, settings_with
from inspector.recording.reader import Recording
from inspector.targets.resolve import anchored, is_recording, serve

T = TypeVar("T")
W = TypeVar("W", bound=QWidget)


class Job(NamedTuple):
    text: str
    task: asyncio.Task[Any]


class Opening(NamedTuple):
    subject: str
    record: Path | None
    settings: Settings | None


class WindowContext(QObject):
    # A failure, in words, for the banner; and a passing remark for the status bar.
    failed = Signal(str)
    announced = Signal(str)
    # A new picture of the live page is in `inspector.view.latest`.
    pictured = Signal()
    # Brings the view or panel with this title forward.
    reveal = Signal(str)
    # Selects a tool by name in the Tools panel.
    tool_wanted = Signal(str)
    # Selects a place in the State panel, by its segments.
    path_wanted = Signal(object)

    def __init__(
        self,
        window: QWidget,
        settings: Settings,
        folder: Path,
        offer_to_save: Callable[["WindowContext"], Awaitable[None]],
    ) -> None:
        super().__init__(window)
        self.window = window
        self.settings = settings
        # Where the project file is, or would be.
        self.folder = folder
        self.selection = Selection()
        self.unsaved = Unsaved(self.selection)
        # By command name.
        self.actions: dict[str, QAction] = {}
        # The timeline's context menu.
        self.step_actions: list[QAction] = []
        # The long work under way, the newest last.
        self.jobs: list[Job] = []
        # Why the target did not open.
        self.unopened: str | None = None
        # With nothing open: the target for which not even a recording could be begun.
        self.unbegun: Opening | None = None
        # When the person last tried to mend the present fault, in vain.
        self.retried: datetime | None = None
        # The latest check, running or ended.
        self.check: CheckSession | None = None
        # The title of the view in front.
        self.view = ""
        # Whether a tour is on.
        self.presenting = False
        self._offer_to_save = offer_to_save
        self._tasks: set[asyncio.Task[Any]] = set()
        self._switching = asyncio.Lock()
        self._connecting: asyncio.Task[None] | None = None
        self._highlighted: set[str] = set()
        self.selection.subscribe(self._highlight_mismatches)
        self.selection.subscribe(self._forget_unopened)

    def start(self, work: Coroutine[Any, Any, T], doing: str = "") -> asyncio.Task[T]:
        """Runs work and reports its failure. With `doing`, the status bar shows it and can cancel it."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        if doing:
            self.jobs.append(Job(doing, task))
            self.selection.notify()
        return task

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except InspectorError as error:
            self.failed.emit(str(error))

    async def read(self, reader: Callable[[Recording], T], *, to_the_end: bool = True) -> T:
        """Runs a long read of the recording on another thread, with a connection of its own."""
        recording = self.selection.recording
        assert recording is not None and recording.path is not None
        path = recording.path
        if to_the_end and self.selection.inspector is not None:
            self.selection.inspector.recording.commit()

        def read() -> T:
            with Recording.open(path) as own:
                return reader(own)

        return await asyncio.to_thread(read)

    def part(self, kind: type[W]) -> W:
        """Returns the window's one widget of this kind. A view or a tab exists once it has been revealed."""
        found = self.window.findChild(kind)
        assert found is not None
        return found

    def require_live(self) -> Inspector:
        if (live := self.selection.live) is None:
            raise InputError("This needs a live page. Open a target, or reconnect.")
        return live

    @property
    def connecting(self) -> bool:
        return self._connecting is not None and not self._connecting.done()

    async def open(self, subject: str, record: Path | None = None, settings: Settings | None = None) -> None:
        """Opens a target or a recording. One that is plainly wrong leaves what is open alone."""
        if not await self.may_discard():
            return
        if is_recording(subject):
            path = Path(subject).expanduser().resolve()
            await self._switch_to(Recording.open(path))
            user_data.remember("recordings", str(path))
            return
        opening, target = Opening(subject, record, settings), anchored(subject, self.folder)
        serve(target)
        settings = user_data.with_site_choices(settings or self.settings, target)
        if "dialogs" not in settings.model_fields_set:
            settings = settings_with(settings, {"dialogs": "ask"})
        user_data.prune_recordings()
        try:
            inspector = self.make_inspector(target, settings, record or user_data.new_recording_path(target))
        except SetupError as error:
            if self.selection.recording is None:
                self.unopened, self.unbegun, self.retried = str(error), opening, None
                self.selection.notify()
            raise
        inspector.view.watch(lambda _: self.pictured.emit())
        await self._switch_to(inspector)
        await self.connect_page()

    async def begin_check(self, subject: str, *, allow_writes: bool, seconds: float) -> None:
        """Checks a target on pages of its own. A live page stays as it is."""
        target = anchored(subject, self.folder)
        serve(target)
        require_writable_folder(out := user_data.reproductions_folder(self.folder, target))
        recording = self.selection.recording
        if recording and recording.path and recording.path.parent == out.resolve():
            # The check may be about to write that file anew.
            if not await self.may_discard():
                return
            await self._switch_to(None)
        if self.check and self.check.running:
            return
        settings = settings_with(user_data.with_site_choices(self.settings, target), {"headless": True})
        self.check = session = CheckSession(target, settings, self.folder, self.selection.notify)
        session.task = self.start(session.run(out, allow_writes=allow_writes, seconds=seconds), "Checking…")
        session.task.add_done_callback(lambda _: session.end())
        user_data.remember("targets", target)

    def make_inspector(self, target: str, settings: Settings, record: Path) -> Inspector:
        return Inspector(target, settings, record=record)

    async def connect_page(self) -> None:
        if (inspector := self.selection.inspector) is not None and not self.connecting:
            self.unopened, self._highlighted = None, set()
            self._connecting = self.start(self._connect(inspector), "Opening the page…")
            self.selection.follow()
            await asyncio.wait([self._connecting])

    async def try_again(self) -> None:
        try:
            await (self.open(*self.unbegun) if self.unbegun else self.connect_page())
        finally:
            self.retried = datetime.now() if self.unopened or self.unsaved.failure else None
            self.selection.notify()

    async def save(self, path: Path, *, pictures: bool) -> None:
        selection, notes = self.selection, dict(self.selection.pending_notes)
        kept = dict(selection.live_pictures) if pictures else None
        if selection.inspector is not None:
            selection.inspector.recording.commit_if_possible()
        if selection.inspector is not None and selection.inspector.recording.failure:
            # Only the recorder has what its file could not take.
            selection.inspector.recording.save(path, kept, notes)
            self.unsaved.note_copy(selection.inspector.recording, path)
        else:
            await self.read(lambda recording: recording.save(path, kept, notes))
        user_data.remember("recordings", str(path.resolve()))
        if notes and notes == selection.pending_notes:
            number = selection.number
            await self._switch_to(Recording.open(path))
            selection.select(number)
        self.announced.emit(f"Saved {path}")

    def keep_choices(self, name: str) -> None:
        if (inspector := self.selection.inspector) is not None:
            choices = inspector.settings.model_dump(mode="json", include={name})
            user_data.keep_site_choices(self.folder, inspector.target, choices)
            if user_data.is_project_site(self.folder, inspector.target):
                self.settings = settings_with(self.settings, choices)
            self.selection.changed(1)

    async def may_discard(self) -> bool:
        choice = await self.unsaved.ask(self.window) if self.unsaved.exists else "discard"
        if choice == "save":
            await self._offer_to_save(self)
            return not self.unsaved.exists
        return choice == "discard"

    async def close(self) -> None:
        await self._switch_to(None)
        others = self._tasks - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _connect(self, inspector: Inspector) -> None:
        try:
            await (inspector.reconnect() if inspector.fault else inspector.open())
            if inspector.recording.redactor.redact_value(inspector.target) == inspector.target:
                user_data.remember("targets", inspector.target)
        except InspectorError as error:
            # A full disk is the recording's own news, and stale as soon as there is room.
            self.unopened = None if inspector.recording.failure else str(error)
        except asyncio.CancelledError:
            self.unopened = "Opening the page was cancelled."
            raise

    async def _switch_to(self, source: Inspector | Recording | None) -> None:
        async with self._switching:
            if self._connecting is not None:
                self._connecting.cancel()
                await asyncio.wait([self._connecting])
            inspector, recording = self.selection.inspector, self.selection.recording
            # The recorder would report as lost what is safe in a copy.
            quietly = suppress(SetupError) if self.unsaved.is_copied else nullcontext()
            self.unopened = self.unbegun = self.retried = None
            self.selection.show(source)
            if inspector is not None:
                with self.reporting(), quietly:
                    await inspector.close()
            elif recording is not None:
                recording.close()

    def _forget_unopened(self) -> None:
        """A page can come back by itself, as when a development server reloads it."""
        if (live := self.selection.live) and not live.fault:
            self.unopened = self.retried = None

    def _highlight_mismatches(self) -> None:
        live = self.selection.live
        if live and (mismatched := live.recording.latest.mismatched_selectors()) != self._highlighted:
            self._highlighted = mismatched
            self.start(live.highlight(mismatched))

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if any(job.task is task for job in self.jobs):
            self.jobs = [job for job in self.jobs if job.task is not task]
            self.selection.notify()
        error = None if task.cancelled() else task.exception()
        if isinstance(error, InspectorError):
            self.failed.emit(str(error))
        elif error is not None:
            logging.getLogger(__name__).debug("A task failed.", exc_info=error)
            self.failed.emit(f"Something went wrong in the inspector: {error!r}")

"""Pictures of the page. They cannot be redacted, so they stay in memory unless a file asks for them."""

import time
from collections.abc import Callable

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.screencast import Picture, Viewport
from inspector.browser.session import Session
from inspector.recording.recorder import Recorder

_MOST_CACHED_BYTES = 48 * 1024 * 1024
# A step's last paint reaches us after its last event. What comes later is scrolling or hovering.
_PAINT_SECONDS = 0.6


class LiveView:
    def __init__(self, recorder: Recorder, tasks: BackgroundTasks) -> None:
        self.latest: Picture | None = None
        # By step, the oldest first.
        self.pictures: dict[int, bytes] = {}
        self.viewport: Viewport | None = None
        # Goes up with each clean page, which in a headed browser is a new window.
        self.openings = 0
        self._recorder = recorder
        self._tasks = tasks
        self._on_picture: Callable[[Picture], None] | None = None
        self._session: Session | None = None
        self._streaming: list[Viewport] = []
        self._cached_bytes = 0
        self._current_step = 0
        self._step_changed = 0.0

    def watch(self, on_picture: Callable[[Picture], None]) -> None:
        """Starts the pictures, now or as soon as there is a page."""
        self._on_picture = on_picture
        self._recorder.subscribe(self._on_commit)
        if self._session is not None:
            self.follow(self._session)

    def follow(self, session: Session) -> None:
        """Shows the newest tab that is still open."""
        self.openings += session is not self._session
        self._session = session
        self._streaming = [viewport for viewport in self._streaming if viewport.tab.is_open]
        if self._on_picture is None or not session.tabs or not session.tabs[-1].is_open:
            return
        self.viewport = next((each for each in self._streaming if each.tab is session.tabs[-1]), None)
        if self.viewport is None:
            viewport = self.viewport = Viewport(session.tabs[-1], self._tasks)
            self._streaming.append(viewport)
            self._tasks.start(viewport.stream(lambda picture: self._show(viewport, picture)))
        elif self.viewport.latest is not None:
            self._show(self.viewport, self.viewport.latest)

    def _show(self, viewport: Viewport, picture: Picture) -> None:
        if viewport is self.viewport and self._on_picture is not None:
            self.latest = picture
            fresh = time.monotonic() - self._step_changed < _PAINT_SECONDS
            if self._current_step == self._recorder.step_count and (fresh or not self.pictures):
                self._keep(picture.jpeg)
            self._on_picture(picture)

    def _on_commit(self, _: int) -> None:
        if self._session is not None and self.viewport is not None and not self.viewport.tab.is_open:
            self.follow(self._session)
        self._current_step, self._step_changed = self._recorder.step_count, time.monotonic()
        if self.latest is not None:
            self._keep(self.latest.jpeg)

    def _keep(self, jpeg: bytes) -> None:
        self._cached_bytes += len(jpeg) - len(self.pictures.get(self._current_step, b""))
        self.pictures[self._current_step] = jpeg
        while self._cached_bytes > _MOST_CACHED_BYTES:
            self._cached_bytes -= len(self.pictures.pop(next(iter(self.pictures))))

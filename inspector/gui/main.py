"""Runs the window, with Qt and asyncio on one event loop."""

import asyncio
import gc
import signal
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import qasync

from inspector.gui import view_registry
from inspector.gui.main_window import MainWindow
from inspector.gui.qt_startup import start_application
from inspector.gui.tour.presenter import check
from inspector.model.settings import Settings
from inspector.recording.reader import Recording
from inspector.scenarios.runner import target_of
from inspector.scenarios.scenario import Scenario
from inspector.targets.resolve import is_recording, serve

_Beginning = Callable[[MainWindow], Coroutine[Any, Any, None]]


def run(subject: str, settings: Settings, record: Path | None) -> int:
    """Opens the window on a target or a recording. One that is plainly wrong raises first."""
    if is_recording(subject):
        Recording.open(Path(subject).expanduser()).close()
    else:
        serve(subject)
    run_window(settings, lambda window: window.context.open(subject, record))
    return 0


def present(
    scenario: Scenario, settings: Settings, usual: Settings, record: Path | None, *, autoplay: bool
) -> int:
    """`usual` is for all else that the window opens. Returns 1 if it was closed on a step that had failed."""
    check(scenario, settings, view_registry.TITLES)
    serve(target_of(scenario, settings))
    window = run_window(
        usual, lambda window: window.tour_bar.present(scenario, settings, record, autoplay=autoplay)
    )
    return int(window.tour_bar.tour is not None and window.tour_bar.tour.failure is not None)


def run_window(settings: Settings, begin: _Beginning) -> MainWindow:
    application = start_application()
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
        return runner.run(_show(settings, begin))


async def _show(settings: Settings, begin: _Beginning) -> MainWindow:
    window = MainWindow(settings, Path.cwd())
    for interruption in (signal.SIGINT, signal.SIGTERM):
        # Windows has no such handlers; there, the runner cancels this task.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(interruption, window.closed.set)
    window.show()
    # A full collection would stall the window for 100 ms, on modules and widgets that never go away.
    gc.freeze()
    window.context.start(begin(window))
    try:
        await window.closed.wait()
    finally:
        window.hide()
        if window.tour_bar.tour is not None:
            await window.tour_bar.tour.stop()
        await window.context.close()
    return window

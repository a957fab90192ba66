"""Runs the window, with Qt and asyncio on one event loop."""

import asyncio
import signal
import sys
from contextlib import suppress
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from inspector.core import targets
from inspector.gui.window import MainWindow
from inspector.gui.workbench import is_recording
from inspector.model.settings import Settings
from inspector.recording.log import Recording

_FIRST_DEMO = f"{targets.DEMO_PREFIX}store"


def run(subject: str | None, settings: Settings, record: Path | None) -> int:
    """`subject` is a target or a recording. One that is plainly wrong raises before any window shows."""
    subject = subject or _FIRST_DEMO
    if is_recording(subject):
        Recording.open(Path(subject).expanduser()).close()
    else:
        targets.serve(subject)
    application = QApplication.instance() or QApplication(sys.argv[:1])
    QApplication.setApplicationName("webmcp-inspector")
    QApplication.setDesktopFileName("webmcp-inspector")
    # Qt would stop the loop while the browser is still being closed.
    QApplication.setQuitOnLastWindowClosed(False)
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
        runner.run(_show(subject, settings, record))
    return 0


async def _show(subject: str, settings: Settings, record: Path | None) -> None:
    window = MainWindow(settings, Path.cwd())
    for interruption in (signal.SIGINT, signal.SIGTERM):
        # Windows has no such handlers; there, the runner cancels this task.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(interruption, window.closed.set)
    window.show()
    window.bench.start(window.bench.open(subject, record))
    try:
        await window.closed.wait()
    finally:
        window.hide()
        await window.bench.close()

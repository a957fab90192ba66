"""Starts Qt, under the name and the icon by which a desktop knows the program."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from inspector.model.errors import SetupError
from inspector.qt_libraries import why_qt_failed

_NAME = "webmcp-inspector"


def start_application() -> QCoreApplication:
    QApplication.setApplicationName(_NAME)
    QApplication.setDesktopFileName(_NAME)
    application = QApplication.instance() or _connect_to_display()
    QApplication.setWindowIcon(QIcon(str(Path(__file__).with_name("icon.svg"))))
    # Qt would stop the loop while the browser is still being closed.
    QApplication.setQuitOnLastWindowClosed(False)
    return application


def _connect_to_display() -> QApplication:
    """Exits with our own message if there is no display, where Qt would abort the process."""
    warnings: list[str] = []

    def hear(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"error: {why_qt_failed([*warnings, message][0])}", file=sys.stderr, flush=True)
            os._exit(SetupError.exit_code)
        warnings.append(message)

    earlier = qInstallMessageHandler(hear)
    application = QApplication([_NAME])
    qInstallMessageHandler(earlier)
    for warning in warnings:
        print(warning, file=sys.stderr)
    return application

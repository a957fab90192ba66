"""Makes the pictures in docs/images from real runs on the storefront. Needs no display.

Its arguments name the pictures to make; with none, it makes all.
"""

import asyncio
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import qasync
from PySide6.QtWidgets import QApplication

from inspector import Settings
from inspector.core.project_file import PROJECT_FILE
from inspector.gui import theme
from inspector.gui.audit.view import AuditView
from inspector.gui.main_window import MainWindow
from inspector.gui.tools.panel import ToolsPanel

ROOT = Path(__file__).parent.parent.resolve()
PICTURES = ROOT / "docs/images"
# Between steps, as a person would pause. It also lets the page's picture arrive.
PAUSE_SECONDS = 1.5
CHECKED = "demo:store?bug=stale-total"
# The default, so that the picture shows what a user gets.
CHECK_SECONDS = 60


async def stage_window(window: MainWindow) -> None:
    await window.context.open("demo:store")
    page = window.context.require_live()
    for step in (
        page.call("search_products", {"query": "lamp"}),
        page.click("#view-lamp"),
        page.call("place_order"),
        page.click("#add-to-cart"),
        page.click("#bug-stale-total"),
    ):
        await step
        await asyncio.sleep(PAUSE_SECONDS)
    tools = window.findChild(ToolsPanel)
    assert tools is not None
    tools.select_tool("add_to_cart")
    tools.caller.editor.json.setPlainText('{"id": "task-lamp", "quantity": 1}')
    tools.caller.call()
    async with asyncio.timeout(60):
        while not page.recording.latest.mismatched_selectors():
            await asyncio.sleep(PAUSE_SECONDS)
    await asyncio.sleep(PAUSE_SECONDS * 2)


async def stage_check(window: MainWindow) -> None:
    context = window.context
    # With a project file, the reproduction is named as it would be in a project.
    (context.folder / PROJECT_FILE).write_text(f"target: {CHECKED}")
    context.reveal.emit("Audit")
    view = context.part(AuditView)
    await view.check(CHECKED, seconds=CHECK_SECONDS)
    assert context.check is not None and context.check.task is not None
    # The demo's source is named from the repository, and not by this machine's path.
    context.check.root = ROOT
    await context.check.task
    window.catch_up()
    planted = [row for row in view.findings.shown_rows() if row.cells[0].text == "add_to_cart stale-ui bug"]
    if not planted:
        raise SystemExit(f"The check did not prove the planted bug. {context.check.failure}")
    # Selected without being chosen, which would put a temporary recording's path in the address.
    view.findings.show_nodes(view.findings.nodes.root.children, planted[0].address)
    view.show_detail()
    await asyncio.sleep(PAUSE_SECONDS)


STAGES = {"window": stage_window, "check": stage_check}


async def photograph(name: str, folder: Path) -> None:
    window = MainWindow(Settings(timeout=60), folder)
    theme.current().apply("light")
    window.resize(1440, 860)
    window.show()
    try:
        await STAGES[name](window)
        window.catch_up()
        PICTURES.mkdir(exist_ok=True)
        window.grab().save(str(PICTURES / f"{name}.png"))
    finally:
        window.hide()
        await window.context.close()


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(
            QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5", XDG_DATA_HOME=home, XDG_CONFIG_HOME=home
        )
        application = QApplication([])
        with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
            for name in sys.argv[1:] or STAGES:
                runner.run(photograph(name, Path(home)))

"""Makes the README's picture, docs/images/window.png, from a real run on the storefront. Needs no display."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import qasync
from PySide6.QtWidgets import QApplication

from inspector import Settings
from inspector.gui import theme
from inspector.gui.main_window import MainWindow
from inspector.gui.tools.panel import ToolsPanel

PICTURE = Path(__file__).parent.parent / "docs/images/window.png"
# Between steps, as a person would pause. It also lets the page's picture arrive.
PAUSE_SECONDS = 1.5


async def stage(window: MainWindow) -> None:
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


async def photograph(folder: Path) -> None:
    window = MainWindow(Settings(timeout=60), folder)
    theme.current().apply("light")
    window.resize(1440, 860)
    window.show()
    try:
        await stage(window)
        window.catch_up()
        PICTURE.parent.mkdir(exist_ok=True)
        window.grab().save(str(PICTURE))
    finally:
        await window.context.close()


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(
            QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5", XDG_DATA_HOME=home, XDG_CONFIG_HOME=home
        )
        application = QApplication([])
        with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
            runner.run(photograph(Path(home)))

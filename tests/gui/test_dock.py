from inspector.gui import theme
from inspector.gui.widgets.dock import Dock


async def test_a_floating_dock_has_a_border_and_a_way_back(offline):
    dock = offline.window.findChild(Dock, "Tools")
    assert not dock.dock_button.isVisible()
    dock.setFloating(True)
    assert dock.grab().toImage().pixelColor(0, dock.height() // 2) == theme.color("faint")
    assert dock.dock_button.isVisible()
    dock.dock_button.click()
    assert not dock.isFloating() and not dock.dock_button.isVisible()


async def test_a_floating_dock_stays_with_its_view(offline):
    dock = offline.window.findChild(Dock, "Tools")
    dock.setFloating(True)
    offline.context.reveal.emit("Scenarios")
    assert not dock.isVisible()
    offline.window.activateWindow()
    offline.command("search")
    await offline.until(offline.tools.search.hasFocus)
    assert dock.isVisible() and dock.isFloating()

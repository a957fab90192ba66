from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from inspector.gui.details.parity_panel import ParityPanel
from tests.gui.driver import LEFT, rows

SCRIPT = """localStorage.seats = 4; localStorage.total = 4900;
tool("book", () => {
  seats.textContent = --localStorage.seats;
  localStorage.total = 9800;
  total.textContent = "$98.00";
});
tool("book_unseen", () => { localStorage.seats-- });"""


async def test_inferred_rows_follow_the_cursor_and_one_click_keeps_one(gui, write_page):
    await gui.context.open(str(write_page("<h1 id=seats>4</h1><p id=total>$49.00</p>", SCRIPT)))
    panel = gui.panel(ParityPanel)
    assert "inferred as values change" in panel.body.advice.text()
    sound = await gui.inspector.call("book")
    agreeing = ['ui.seats "3" "3"', 'ui.total "$98.00" "9800"']
    await gui.until(lambda: rows(panel.table) == agreeing)
    assert "behind" not in panel.verdict.message.text()
    await gui.inspector.call("book_unseen")
    await gui.until(lambda: "behind in 1 element" in panel.verdict.message.text())

    keep = panel.table.indexWidget(panel.table.nodes.index(0, 3)).findChild(QPushButton)
    QTest.mouseClick(keep, LEFT)
    await gui.until(lambda: rows(panel.table) == ['#seats "3" "2"', agreeing[1]])
    assert gui.inspector.settings.parity == {"#seats": "storage.local.seats"}

    await gui.context.open(str(gui.selection.recording.path))
    gui.selection.select(sound.step)
    await gui.until(lambda: rows(gui.panel(ParityPanel).table) == agreeing)
    assert [node.cells[3].subtitle for node in panel.table.shown_rows()] == ["inferred"] * 2
    assert panel.table.indexWidget(panel.table.nodes.index(0, 3)) is None

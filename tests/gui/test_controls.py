import json

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QMenu

from inspector.core.project_file import load_project
from inspector.gui.page.panel import PagePanel
from inspector.recording.reader import Recording
from tests.gui.driver import LEFT

BODY = """<h1>Count 0</h1><input id=secret type=password>
<select id=size aria-label=Size><option>S &amp; M<option disabled>L<option>XL</select>"""
NO_KEYS = Qt.KeyboardModifier.NoModifier


async def save_through(gui, command, path):
    gui.command(command)
    dialog = await gui.dialog()
    dialog.findChild(QCheckBox).setChecked(True)
    QTest.mouseClick(dialog.accept_button, LEFT)
    await gui.choose_file(path)


def turn_wheel(widget, point, notches):
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(
        point, point, QPoint(), turn, Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(widget, event)


def drag_to(gui, widget, point, keys):
    place, no_button = QPointF(point), Qt.MouseButton.NoButton
    QApplication.sendEvent(widget, QMouseEvent(QEvent.Type.MouseMove, place, place, no_button, LEFT, keys))
    QTest.mouseRelease(widget, LEFT, keys, point)
    gui.window.catch_up()


async def test_sizes_lanes_dropdowns_pictures_and_the_login(gui, write_page, tmp_path):
    script = (
        "document.cookie = 'visitor=ada'; let n = 0; tool('add', () => $('h1').textContent = `Count ${++n}`)"
    )
    await gui.context.open(str(write_page(BODY, script)))
    panel, page = gui.panel(PagePanel), gui.inspector
    await gui.until(lambda: page.view.latest)

    sizes = {action.text(): action for action in panel.findChild(QMenu).actions()}
    sizes["Phone"].trigger()
    await gui.until(lambda: (page.view.latest.width, page.view.latest.height) == (390, 800))
    sizes["Fit the panel"].trigger()
    await gui.until(lambda: page.view.latest.width == panel.canvas.room().width())

    first, _, last = [await gui.call("add") for _ in range(3)]
    lanes = gui.timeline.lanes
    gui.window.catch_up()
    ends = [lanes.position_of(step).toPoint() for step in (first, last)]
    QTest.mousePress(lanes, LEFT, Qt.KeyboardModifier.ShiftModifier, ends[0])
    drag_to(gui, lanes, ends[1], Qt.KeyboardModifier.ShiftModifier)
    assert gui.selection.steps == range(first.number, last.number + 1)

    gui.selection.select(last.number)
    gui.window.catch_up()
    pivot, other = lanes.position_of(first), lanes.position_of(last)
    turn_wheel(lanes, pivot, 3)
    gui.window.catch_up()
    assert abs(lanes.position_of(first).x() - pivot.x()) < 2
    assert lanes.position_of(last).x() - pivot.x() > 1.9 * (other.x() - pivot.x())
    QTest.mousePress(lanes, LEFT, NO_KEYS, pivot.toPoint())
    drag_to(gui, lanes, (pivot - QPointF(40, 0)).toPoint(), NO_KEYS)
    assert abs(lanes.position_of(first).x() - (pivot.x() - 40)) < 2
    assert gui.selection.number == last.number
    turn_wheel(lanes, pivot, -20)
    assert lanes.span is None

    gui.command("live")
    await gui.click("#secret", "hunter2222")
    await gui.click("#size")
    options = (await gui.until(lambda: panel.canvas.findChild(QMenu))).actions()
    assert [(each.text(), each.isEnabled()) for each in options] == [
        ("S && M", True),
        ("L", False),
        ("XL", True),
    ]
    options[2].trigger()
    panel.canvas.findChild(QMenu).close()
    await gui.until(lambda: "human | select Size | completed" in gui.table())
    assert await page.view.viewport.tab.page.input_value("#size") == "XL"
    await gui.until(lambda: page.recording.info.hidden_paths == ["secrets typed into the page", "ui.secret"])

    await save_through(gui, "login", tmp_path / "login.json")
    await gui.until(lambda: gui.context.settings.storage_state)
    assert load_project(tmp_path).storage_state == tmp_path / "login.json"
    assert [cookie["value"] for cookie in json.loads((tmp_path / "login.json").read_text())["cookies"]] == [
        "ada"
    ]

    await save_through(gui, "save", tmp_path / "pictured.wmcp")
    with Recording.open(tmp_path / "pictured.wmcp") as saved:
        assert saved.picture(last.number).startswith(b"\xff\xd8")
    await gui.context.open(str(tmp_path / "pictured.wmcp"))
    await gui.until(lambda: panel.canvas.isVisible() and not panel.canvas.interactive)

import os

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QPlainTextEdit, QPushButton

from inspector import Recording
from inspector.gui import command_table, selection, user_data, view_registry
from inspector.gui.details.changes_panel import ChangesPanel
from inspector.gui.details.state_panel import StatePanel
from inspector.gui.dialogs.command_palette import Palette
from inspector.gui.page.panel import PagePanel
from inspector.gui.scenarios.view import ScenariosView
from inspector.gui.screen_map.panel import MapPanel
from inspector.model import events
from inspector.model.changes import Change
from inspector.model.tools import Tool
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder
from tests.gui.driver import LEFT, rows

SCHEMA = {"type": "object", "properties": {"by": {"type": "integer"}, "label": {"type": "string"}}}


def set_to(root, key, before, after):
    return events.Transition(changes=[Change(segments=(root, key), before=before, after=after)])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A load, three calls, then a clock that ticks 600 times."""
    path = tmp_path_factory.mktemp("saved") / "run.wmcp"
    with Recorder(path, RecordingInfo(target="localhost:1")) as recorder:
        load = recorder.append(events.Navigated(url="http://localhost:1/", api="native"))
        roots = {"app": {"n": 0, "clock": 0, "rows": list(range(20_000))}, "ui": {"heading": "Count 0"}}
        recorder.append(
            events.Transition(changes=[Change(segments=(k,), after=v) for k, v in roots.items()]), load
        )
        recorder.append(events.ToolsChanged(added=[Tool(id=1, name="add", input_schema=SCHEMA)]), load)
        for n in (1, 2, 3):
            call = recorder.append(events.CallStarted(tool="add", args={}))
            recorder.append(set_to("app", "n", n - 1, n), call)
            recorder.append(set_to("ui", "heading", f"Count {n - 1}", f"Count {n}"), call)
            recorder.append(events.CallEnded(outcome="rejected" if n == 2 else "completed", ms=1), call)
        for tick in range(600):
            recorder.append(set_to("app", "clock", tick, tick + 1))
    return path


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )


async def test_a_recording_opens_with_no_browser_and_every_panel_follows(
    offline, saved, monkeypatch, qtmodeltester
):
    gui, timeline = offline, offline.timeline
    drop(gui.window, saved)
    await gui.until(lambda: gui.selection.step_count)
    assert user_data.recent("recordings") == [str(saved)]
    gui.fill("add")
    assert not gui.caller.call_button.isEnabled()

    gui.command("first")
    gui.command("next")
    assert "n 0 → 1" in rows(gui.panel(ChangesPanel).tree)
    QTest.keyClick(timeline.table, Qt.Key.Key_Down)
    assert rows(gui.panel(PagePanel).outline) == ["Count 2 changed"]
    QTest.keyClick(timeline.table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    assert "n 1 → 3" in rows(gui.panel(ChangesPanel).tree)
    timeline.scrubber.setValue(104)
    assert "clock: 100" in rows(gui.panel(StatePanel).tree)
    gui.context.path_wanted.emit(("app", "rows"))
    assert len(gui.panel(StatePanel).tree.current.children) == 2

    # The clock is folded away, and playing passes over it.
    assert len(gui.table()) == 7
    assert timeline.lanes.drawn == []
    timeline.table.scrollToBottom()
    timeline.table.updateGeometries()
    assert timeline.table.rowViewportPosition(timeline.table.rowAt(0)) == 0 < timeline.table.rowAt(0)
    monkeypatch.setattr(selection, "_SECONDS_PER_PLAYED_STEP", 0)
    visited = []
    gui.selection.subscribe(lambda: visited.append(gui.selection.number))
    gui.command("play")
    await gui.until(lambda: not gui.selection.playing)
    assert list(dict.fromkeys(visited)) == [1, 2, 3, 4, 5, 6, 7]

    timeline.filters["problems"].trigger()
    assert gui.table() == ["agent | add | rejected"]
    qtmodeltester.check(timeline.table.steps)
    timeline.filters["problems"].trigger()
    timeline.filters["noise"].trigger()
    timeline.search.setText('"after":599')
    await gui.until(lambda: list(timeline.table.steps.numbers) == [603])


async def test_closing_goes_on_once_the_notes_are_saved(offline, saved, tmp_path):
    gui = offline
    await gui.context.open(str(saved))
    gui.selection.set_note(3, "Why refused?")

    gui.window.close()
    (await gui.dialog()).accept()
    (await gui.dialog()).reject()
    await gui.until(lambda: not gui.context._tasks)
    assert not gui.window.closed.is_set()

    gui.window.close()
    for _ in ("the question", "the options"):
        (await gui.dialog()).accept()
    await gui.choose_file(tmp_path / "copy.wmcp")
    await gui.until(gui.window.closed.is_set)
    with Recording.open(tmp_path / "copy.wmcp") as copy:
        assert copy.step(3).note == "Why refused?"


async def test_notes_go_into_a_copy_and_never_into_the_opened_file(offline, saved, tmp_path):
    gui, original = offline, saved.read_bytes()
    await gui.context.open(str(saved))
    gui.selection.select(3)
    gui.command("note")
    dialog = await gui.dialog()
    dialog.findChild(QLineEdit).setText("Why refused?")
    dialog.accept()
    await gui.until(lambda: "agent | add Note: Why refused? | rejected" in gui.table())

    gui.window.close()
    (await gui.dialog()).reject()
    assert not gui.window.closed.is_set()
    asking = gui.context.start(gui.context.may_discard())
    buttons = (await gui.dialog()).findChildren(QPushButton)
    next(each for each in buttons if each.text() == "Discard notes").click()
    assert await asking
    await gui.context.save(tmp_path / "copy.wmcp", pictures=False)
    assert (gui.selection.pending_notes, gui.selection.number) == ({}, 3)
    assert saved.read_bytes() == original
    with Recording.open(tmp_path / "copy.wmcp") as copy:
        assert copy.step(3).note == "Why refused?"

    # A wrong file or address leaves what is open alone.
    (tmp_path / "other.wmcp").write_text("not a database")
    for subject, words in ((tmp_path / "other.wmcp", "not a WebMCP"), ("demo:stor", "Did you mean store")):
        offline.window.header.open(str(subject))
        await offline.until(lambda: offline.failures)
        assert words in offline.failures.pop()
        assert offline.window.banners.failure.isVisible()
        assert offline.selection.recording.path == tmp_path / "copy.wmcp"


async def test_keys_that_are_meant_for_one_control_never_press_another(offline, saved):
    gui, window = offline, offline.window
    await gui.context.open(str(saved))
    window.activateWindow()
    await gui.until(window.isActiveWindow)
    gui.context.tool_wanted.emit("add")
    field = gui.caller.editor.form.fields["by",]
    # A desktop gives the window its focus back right after the palette has closed.
    assert field.isVisible() and field.hasFocus()

    field.hide()
    assert window.focusWidget().isAncestorOf(field)
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
    assert gui.caller.isAncestorOf(window.focusWidget())

    gui.context.failed.emit("Something failed.")
    gui.failures.clear()
    dismiss = window.banners.failure.findChild(QAbstractButton)
    dismiss.setFocus()
    dismiss.click()
    assert not isinstance(window.focusWidget(), QAbstractButton | QLineEdit)


async def test_the_keyboard_reaches_every_view(offline, saved):
    gui, window = offline, offline.window
    await gui.context.open(str(saved))

    async def search(command, words):
        gui.command(command)
        palette = await gui.dialog(Palette)
        full_height = palette.height()
        QTest.keyClicks(palette.search, words)
        found = rows(palette.matches)
        assert palette.height() < full_height
        QTest.keyClick(palette.search, Qt.Key.Key_Return)
        palette.close()
        await gui.until(lambda: not gui.context._tasks)
        return found

    async def press(keys):
        window.activateWindow()
        await gui.until(window.isActiveWindow)
        QTest.keySequence(window.focusWidget() or window, keys)
        window.catch_up()

    await search("palette", "step first")
    assert gui.selection.number == 1
    for _ in range(2):
        await press("F8")
        assert (gui.selection.number, gui.selection.step.status) == (3, "rejected")

    async def visit(*keys):
        return [await press(each) or window.focusWidget().accessibleName() for each in keys]

    gui.fill("add")
    await gui.until(gui.caller.editor.form.fields["by",].isVisible)
    assert await visit("Tab", "Shift+Tab", "Shift+Tab") == ["label", "by", "Back to the defaults"]
    assert await visit("F6", "F6", "F6", "Ctrl+F") == [
        "What the screen said",
        "Changes",
        "Steps",
        "Filter steps",
    ]
    changes = gui.panel(ChangesPanel).tree
    changes.setCurrentIndex(changes.nodes.index_of(list(changes.shown_rows())[1]))
    QTest.keyClick(changes, Qt.Key.Key_Return)
    whole = await gui.dialog()
    assert '"path": "app.n"' in whole.findChild(QPlainTextEdit).toPlainText()
    whole.close()

    page = gui.panel(PagePanel)
    usual = page.size()
    await press("Ctrl+J")
    await gui.until(lambda: page.height() > usual.height() + 80)
    await press("Ctrl+Shift+M")
    await gui.until(lambda: page.width() == window.width())
    await press("Ctrl+T")
    await press("Ctrl+J")
    await gui.until(lambda: gui.tools.search.hasFocus() and page.size() == usual)

    graph = gui.panel(MapPanel).graph
    chosen = []
    graph.screen_chosen.connect(chosen.append)
    QTest.keyClick(graph, Qt.Key.Key_Right)
    assert chosen == list(graph.cards)

    assert await search("palette", "run or pause") == []
    assert await search("palette", "new scenario") == ["New scenario Run"]
    assert 'call: "add"' in gui.panel(ScenariosView).document.editor.text
    assert gui.context.actions["run"].isEnabled()
    assert window.focusWidget() is gui.panel(ScenariosView).document.editor
    assert await search("shortcuts", "pgdown") == ["Next chapter of the tour Help PgDown"]
    await press("Ctrl+T")
    assert gui.tools.search.hasFocus()

    # Every shortcut is in the table, once, and every view has commands there.
    for title in view_registry.TITLES:
        gui.context.reveal.emit(title)
    keys = [action.shortcut() for action in window.findChildren(QAction) if not action.shortcut().isEmpty()]
    listed = {command.shortcut for command in command_table.COMMANDS if command.shortcut}
    assert (len(keys), window.findChildren(QShortcut)) == (len(listed), [])
    places = {command.place for command in command_table.COMMANDS if command.run}
    assert {*view_registry.VIEWS, "MCP"} <= places


def test_only_old_automatic_recordings_beyond_the_newest_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (folder := user_data.recordings_folder()).mkdir(parents=True)
    automatic = [folder / f"auto-20200101-000000-{number:06}-site.wmcp" for number in range(23)]
    for path in [*automatic, folder / "saved.wmcp"]:
        path.touch()
        os.utime(path, (0, 0))
    automatic[0].touch()
    user_data.prune_recordings()
    assert set(folder.iterdir()) == {automatic[0], *automatic[3:], folder / "saved.wmcp"}

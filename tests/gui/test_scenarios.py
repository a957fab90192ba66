import asyncio
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QLineEdit, QPlainTextEdit

from inspector.gui import user_data
from inspector.gui.details.changes_panel import ChangesPanel
from inspector.gui.replay import session
from inspector.gui.replay.view import ReplayView
from inspector.gui.scenarios.file_list import FileList
from inspector.gui.scenarios.view import ScenariosView
from inspector.model.errors import InputError
from inspector.replay.runner import inspector_for
from tests.gui.driver import rows

SECRETS = {
    "WEBMCP_EMAIL": "ada.lovelace@example.test",
    "WEBMCP_NAME": "Ada Lovelace",
    "WEBMCP_STREET": "1 Mill Lane",
    "WEBMCP_CITY": "London",
    "WEBMCP_POSTCODE": "N1 9GU",
}
BUGGY = "demo:store?bug=stale-total"
VALID = "target: demo:store\nsteps:\n  - call: view_cart\n"


async def titled(gui, title):
    await gui.until(
        lambda: any(
            d.windowTitle() == title and d.isVisible() for d in gui.window.children() if d.isWidgetType()
        )
    )
    return await gui.dialog()


async def supply_secrets(gui):
    dialog = await titled(gui, "Variables")
    for field in dialog.findChildren(QLineEdit):
        field.setText(SECRETS[field.accessibleName()])
    dialog.accept_button.click()


async def finish(gui, view, button):
    """Presses a button, and returns what the view says when the run next rests."""
    before = view.runner._task
    gui.window.catch_up()
    button.click()
    await gui.until(lambda: view.runner._task is not before and not gui.context.jobs)
    return view.progress.verdict.message.text()


async def test_a_recorded_checkout_passes_and_then_finds_the_planted_bug(
    gui, browsers, tmp_path, monkeypatch
):
    monkeypatch.setattr(session, "inspector_for", partial(inspector_for, shared_browser=await browsers()))
    gui.stop_painting()
    await gui.context.open("demo:store")
    recording = gui.selection.recording

    def on(screen):
        return gui.until(lambda: recording.latest.declared_screen == screen)

    await gui.call("search_products", query="lamp")
    await gui.click("#view-lamp")
    await on("product")
    added = await gui.call("add_to_cart", id="lamp")
    await gui.click("#email", SECRETS["WEBMCP_EMAIL"])
    await gui.click("#continue")
    await on("address")
    await gui.call("set_address", name="Ada Lovelace", street="1 Mill Lane", city="London", postcode="N1 9GU")
    order = await gui.call("place_order")
    await gui.click("#approve")
    await gui.until(lambda: recording.step(order.number).status == "completed")

    gui.context.reveal.emit("Replay")
    replay = gui.window.findChild(ReplayView)
    replay.target.setText(BUGGY)
    gui.command("replay")
    await supply_secrets(gui)
    question = await titled(gui, "Replay this?")
    assert f"Opens: {BUGGY}" in question.findChild(QPlainTextEdit).toPlainText()
    assert replay.session is None
    question.accept_button.click()
    await gui.until(lambda: replay.session and not gui.context.jobs)
    assert replay.verdict.message.text() == f"Step {added.number} (add_to_cart) is the first to differ"
    assert 'parity["#total"] "match" "mismatch"' in rows(replay.differences)
    for side in (replay.recorded, replay.replayed):
        assert "cart.total 0 → 4900" in rows(side.changes)

    view = gui.panel(ScenariosView)
    gui.selection.select(gui.selection.step_count, 1)
    gui.command("scenario")
    text = await gui.until(lambda: view.document.editor.text)
    assert "${env.WEBMCP_EMAIL}" in text
    assert (await finish(gui, view, view.step_button)).startswith("Paused before step 2 of")
    assert view.run_button.text() == "Continue"
    assert (await finish(gui, view, view.run_button)).startswith("Passed"), (
        view.progress.message.toPlainText()
    )
    assert gui.inspector.read("app.screen") == "confirmation"

    def stop_retrying_once_added():
        # The failing expectation would otherwise be retried for the window's whole timeout.
        if (live := gui.selection.live) and (step := gui.selection.step):
            ended = (step.label, step.status) == ("add_to_cart", "completed")
            live.settings.timeout = 1 if ended and view.runner.busy else 30

    gui.selection.subscribe(stop_retrying_once_added)
    view.target.setText(BUGGY)
    assert (await finish(gui, view, view.run_button)).endswith("add_to_cart")
    message = view.progress.message.toPlainText()
    assert "$0.00" in message
    assert "49" in message
    [line] = [line for line, mark in view.document.editor.marks.items() if mark.tone == "bad"]
    assert str(line) in view.progress.verdict.message.text()
    view.progress.inspect_button.click()
    assert gui.panel(ChangesPanel).title.text() == "add_to_cart"
    assert (await gui.call("view_cart")).status == "completed"
    assert "lovelace@" not in gui.all_text()
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"lovelace@" in path.read_bytes()]


async def test_run_all_pauses_at_a_failure_and_page_text_stays_text(gui, tmp_path):
    markup = "<img src=x><b>bold</b>"
    (folder := tmp_path / "suite").mkdir()
    (folder / "page.html").write_text(
        "<script>document.modelContext.registerTool({name: 'say', description: 'Says it', "
        f"execute: async () => ({{said: '{markup}'}})}})</script>"
    )
    (folder / "a.yaml").write_text(
        "target: page.html\nsteps:\n  - call: say\n    expect: {result: {said: plain}}\n  - call: say\n"
        "teardown:\n  - include: part.yaml\n"
    )
    (folder / "b.yaml").write_text("target: ${env.WEBMCP_PAGE}\nsteps:\n  - call: say\n")
    (folder / "part.yaml").write_text("- call: say\n")
    view = gui.panel(ScenariosView)
    view.open_folder(folder)
    running = asyncio.ensure_future(finish(gui, view, view.all_button))
    dialog = await titled(gui, "Variables")
    assert not dialog.accept_button.isEnabled()
    dialog.findChild(QLineEdit).setText("page.html")
    dialog.accept_button.click()
    assert (await running).startswith("Failed at line 4")
    assert markup in view.progress.message.toPlainText()
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in view.findChildren(QLabel))
    assert [node.cells[0].mark.tone for node in view.progress.steps.shown_rows()] == [
        "bad",
        "faint",
        "accent",
    ]
    assert (await finish(gui, view, view.run_button)).startswith("Passed")
    assert view.tally.text() == "1 of 2 passed, 1 failed"
    assert len(view.runner.attempts[folder / "a.yaml"].results) == 2

    view.document.open(folder / "a.yaml")
    view.document.editor.setPlainText(view.document.editor.text.replace("plain", "{$type: string}"))
    assert await finish(gui, view, view.step_button) == "Paused before step 2 of 3"
    assert await finish(gui, view, view.stop_button) == "Stopped after 2 of 3 steps"
    assert [result.phase for result in view.runner.current.results] == ["steps", "teardown"]


async def test_editing_is_checked_and_never_lost(offline, tmp_path):
    gui, file = offline, tmp_path / "suite" / "cart.yaml"
    file.parent.mkdir()
    file.write_bytes(VALID.replace("\n", "\r\n").encode())
    view = gui.panel(ScenariosView)
    view.open_folder(file.parent)
    document, editor = view.document, view.document.editor
    await gui.until(lambda: document.verdict.message.text() == "Valid: 1 step")
    assert user_data.recent("scenario_folders") == [str(file.parent)]

    editor.go_to(4)
    QTest.keyClicks(editor, "  - clik: a")
    await gui.until(
        lambda: document.verdict.message.text() == "Line 4: Unknown key 'clik'. Did you mean click?"
    )
    assert list(editor.marks) == [4]
    view.run_button.click()
    assert "cart.yaml:4" in await gui.until(lambda: gui.failures and gui.failures.pop())
    assert gui.inspector is None

    view.add("steps: [{fill: a, value: '1\u00a0€'}]", "cart")
    gui.window.catch_up()
    assert rows(view.files) == ["cart.yaml ●", "cart-2.yaml ●"]
    assert FileList(tmp_path).edits == {file: f"{VALID}  - clik: a", document.path: editor.text}
    QTest.keyClick(editor, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    (await gui.dialog(QFileDialog)).accept()
    await gui.until(lambda: not document.save_button.isEnabled())
    assert "1\u00a0€" in file.with_name("cart-2.yaml").read_text()

    document.open(file)
    file.write_text("# From another editor\n")
    document.save_button.click()
    question = await titled(gui, "Replace the file?")
    assert file.read_text() == "# From another editor\n"
    question.accept_button.click()
    await gui.until(lambda: not document.save_button.isEnabled())
    assert file.read_bytes() == f"{VALID}  - clik: a".replace("\n", "\r\n").encode()
    assert FileList(tmp_path).edits == {}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (file := tmp_path / "a.yaml").write_bytes("name: Café\r\n".encode(encoding))
    if encoding == "cp1252":
        with pytest.raises(InputError, match="not UTF-8"):
            FileList(tmp_path).text(file)
    else:
        assert FileList(tmp_path).text(file) == "name: Café\n"

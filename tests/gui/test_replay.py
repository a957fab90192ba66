from functools import partial

from PySide6.QtWidgets import QFileDialog

from inspector.exports.formats import FORMATS
from inspector.gui.replay import session
from inspector.gui.replay.export_dialog import ExportDialog
from inspector.gui.replay.view import ReplayView
from inspector.gui.scenarios.view import ScenariosView
from inspector.replay.runner import inspector_for
from tests.gui.driver import rows

MARKUP = "<img src=x><b>bold</b>"
PAGE = f"""<script>document.modelContext.registerTool({{
  name: 'say', description: 'Says it',
  execute: async () => ({{said: '{MARKUP}', id: crypto.randomUUID(), password: 'correct horse'}}),
}})</script>"""


async def test_an_export_says_what_it_does_not_repeat(gui, write_page, tmp_path):
    await gui.context.open(str(write_page(script="tool('clear', () => confirm('Sure?'))")))
    for answer in ("dismiss", "accept"):
        gui.inspector.settings.dialogs = answer
        await gui.inspector.call("clear")
    gui.command("export")
    dialog = await gui.dialog(ExportDialog)
    dialog.formats.setCurrentIndex(dialog.formats.findData("scenario"))
    dialog.accept_button.click()
    await gui.choose_file(path := tmp_path / "both.yaml")
    warning = "Step 2 dismissed a dialog that this accepts"
    await gui.until(lambda: warning in gui.all_text())
    assert path.read_text().startswith(f"# {warning}")


async def test_a_saved_recording_is_replayed_exported_and_made_a_scenario(
    gui, browsers, tmp_path, monkeypatch
):
    monkeypatch.setattr(session, "inspector_for", partial(inspector_for, shared_browser=await browsers()))
    (page := tmp_path / "page.html").write_text(PAGE)
    await gui.context.open(str(page))
    await gui.until(lambda: gui.inspector.tools)
    said = await gui.call("say")
    await gui.context.save(saved := tmp_path / "saved.wmcp", pictures=False)
    await gui.context.open(str(saved))
    untouched = saved.read_bytes()

    async def begin():
        gui.command("replay")
        return await gui.dialog(), gui.window.findChild(ReplayView)

    question, view = await begin()
    question.reject()
    question, view = await begin()
    assert view.session is None
    question.accept_button.click()
    await gui.until(lambda: view.busy and view.stop_button.isEnabled())
    view.stop_button.click()
    await gui.until(lambda: view.verdict.message.text().startswith("Stopped after"))

    question, view = await begin()
    question.accept_button.click()
    await gui.until(lambda: view.session.report and not gui.context.jobs)
    assert view.verdict.message.text() == "The same, in 2 steps"
    assert f'said: "{MARKUP}"' in rows(view.replayed.changes)

    gui.selection.set_note(said.number, "Look at this")
    gui.command("export")
    dialog = await gui.dialog(ExportDialog)
    assert {dialog.formats.itemData(at) for at in range(dialog.formats.count())} == set(FORMATS)
    assert "password" in dialog.hidden.list.toPlainText()
    dialog.accept_button.click()
    (await gui.dialog(QFileDialog)).accept()
    exported = (await gui.until(lambda: next(tmp_path.glob("page_html.html"), None))).read_text()
    assert "Look at this" in exported
    assert "correct horse" not in exported
    assert MARKUP not in exported

    gui.command("scenario")
    text = await gui.until(lambda: gui.panel(ScenariosView).document.editor.text)
    assert "target: page.html" in text.replace("./", "").replace('"', "")
    assert "- call: say" in text
    assert saved.read_bytes() == untouched

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox

from inspector.gui import user_data
from inspector.gui.audit.view import AuditView
from inspector.gui.details.changes_panel import ChangesPanel
from tests.check_reports.pages import CRASHING, repair
from tests.gui.driver import LEFT, rows


def press_check(gui, address):
    gui.window.catch_up()
    gui.window.header.address.setText(str(address))
    QTest.mouseClick(gui.window.header.check_button, LEFT)
    return gui.window.findChild(AuditView)


async def test_a_bug_is_found_opened_at_its_step_and_verified(offline, tmp_path):
    gui, page = offline, tmp_path / "page.html"
    page.write_text(CRASHING)
    (tmp_path / "webmcp-inspector.yaml").write_text("target: page.html")
    gui.context.settings.browser, gui.context.settings.settle = None, 1
    view = press_check(gui, page)
    await gui.until(lambda: gui.context.check and not gui.context.check.running)
    assert view.isVisible() and rows(view.findings)[0] == "total tool-crashes bug"
    assert rows(view.findings)[-1] == "Never exercised 1" and "1 bug" in view.strip.callout.message.text()
    assert view.detail.parts["Source"].text().startswith("page.html:3:") and gui.selection.recording is None

    view.search.setText("only")
    await gui.until(lambda: rows(view.findings) == ["total short-description"])
    view.search.clear()
    await gui.until(lambda: "Advice 1" in rows(view.findings))

    first = view.findings.visualRect(view.findings.model().index(0, 0))
    QTest.mouseClick(view.findings.viewport(), LEFT, pos=first.center())
    await gui.until(lambda: gui.selection.step and gui.selection.step.label == "total")
    assert gui.selection.recording.path.parent == tmp_path / "found"

    for verdict in ("Still there", "Repaired"):
        view.detail.verify_button.click()
        await gui.until(lambda: view.detail.verdict.message.text().startswith(verdict))  # noqa: B023
        repair(page)
    page.unlink()
    view.detail.verify_button.click()
    await gui.until(lambda: view.detail.verdict.message.text().startswith("Not known"))

    for command, name in (("audit html", "r.html"), ("audit sarif", "r.sarif"), ("check junit", "r.xml")):
        gui.command(command)
        await gui.choose_file(tmp_path / name)
        assert "Reproduce" in (tmp_path / name).read_text()
    view.detail.step_button.click()
    await gui.until(gui.window.findChild(ChangesPanel).isVisible)
    gui.panel(AuditView).detail.accept_button.click()
    await gui.until(lambda: rows(view.findings)[-1] == "total tool-crashes accepted")


async def test_a_check_that_fails_or_is_cancelled_gives_no_verdict(offline, tmp_path):
    gui, page = offline, tmp_path / "page.html"
    page.write_text(CRASHING)
    view = press_check(gui, page)
    await gui.until(lambda: view.strip.callout.message.text() == "The check could not be made.")
    assert view.body.title.text() == "No verdict"

    gui.context.settings.browser = None
    view.again_button.click()
    question = await gui.dialog()
    assert not question.findChild(QCheckBox).isChecked()
    question.findChild(QCheckBox).click()
    question.accept()
    await gui.until(lambda: "letting writes reach" in gui.context.check.allowed)
    assert not gui.window.header.check_button.isEnabled()
    view.strip.cancel_button.click()
    await gui.until(lambda: "cancelled" in view.strip.callout.message.text() and not gui.context.jobs)
    assert gui.window.header.check_button.isEnabled()

    press_check(gui, "sent.wmcp")
    assert "A recording cannot be checked" in (await gui.until(lambda: gui.failures)).pop()
    assert user_data.reproductions_folder(tmp_path, str(page)).is_relative_to(tmp_path / "data")

from PySide6.QtWidgets import QCheckBox

from inspector.gui.audit.view import AuditView
from inspector.gui.details.changes_panel import ChangesPanel
from tests.gui.conftest import gui, offline  # noqa: F401
from tests.gui.driver import rows

SCRIPT = """window.model = {hits: 0};
tool('peek', () => ++model.hits, {description: 'Reads <b>hits</b>.', annotations: {readOnlyHint: true}})"""


async def test_a_finding_appears_leads_to_its_step_and_is_accepted(gui, write_page, tmp_path):  # noqa: F811
    view = gui.panel(AuditView)
    assert view.body.title.text() == "Nothing is open" and not view.probe_button.isEnabled()
    gui.context.settings.state, gui.context.settings.audit.off = "model", ["late-registration"]
    await gui.context.open(str(write_page(script=SCRIPT)))
    await gui.until(lambda: view.summary.text() == "No findings in 1 tool and 0 calls")

    call = await gui.inspector.call("peek")
    await gui.until(lambda: rows(view.findings) == ["peek false-read-only"])
    assert view.detail.message.text() == "It claims to be read-only, but changed app.hits."
    gui.selection.select(1)
    view.detail.step_button.click()
    assert gui.selection.number == call.step and gui.window.findChild(ChangesPanel).isVisible()

    gui.panel(AuditView).detail.save_button.click()
    await gui.choose_file(tmp_path / "peek.yaml")
    assert "call: peek" in (tmp_path / "peek.yaml").read_text()
    for kind in ("html", "sarif"):
        gui.command(f"audit {kind}")
        await gui.choose_file(tmp_path / f"audit.{kind}")
        assert "but changed app.hits" in (tmp_path / f"audit.{kind}").read_text()

    view.detail.accept_button.click()
    await gui.until(lambda: rows(view.findings) == ["peek false-read-only accepted"])
    assert "false-read-only" in (tmp_path / "webmcp-inspector.yaml").read_text()


async def test_a_probe_opens_what_it_recorded(gui, write_page):  # noqa: F811
    gui.context.settings.state, gui.context.settings.browser = "model", None
    await gui.context.open(str(write_page(script=SCRIPT)))
    gui.command("probe")
    question = await gui.dialog()
    assert not question.findChild(QCheckBox).isChecked()
    question.accept()
    view = gui.panel(AuditView)
    await gui.until(lambda: view.report and view.report.probe and not gui.context.jobs)
    assert "peek false-read-only" in rows(view.findings)
    assert gui.selection.live is None and gui.selection.recording.step(view.finding.step).label == "peek"

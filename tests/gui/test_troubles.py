from inspector.gui.details.changes_panel import ChangesPanel
from inspector.model.steps import StepFilter
from tests.gui.driver import rows
from tests.troubled_page import BODY, SCRIPT, SETTLE, play


async def test_errors_pending_work_and_late_changes_show_with_their_step(gui, open_page, tmp_path):
    page = await open_page(BODY, SCRIPT, settle=SETTLE)
    steps = await play(page)
    page.recording.save(tmp_path / "r.wmcp")
    await gui.context.open(str(tmp_path / "r.wmcp"))
    panel = gui.panel(ChangesPanel)

    def shown(name):
        gui.selection.select(steps[name])
        gui.window.catch_up()
        return rows(panel.tree)

    assert "human | click Throws 1 error | completed" in gui.table()
    assert shown("throws")[0] == "Uncaught 1" and panel.outcome.text() == "completed · 1 error"
    assert shown("hire")[1:4] == [
        'note "" → "Locker 12 is yours"',
        'out "" → "Small print"',
        "pad 20 buttons disabled",
    ]
    assert shown("fetches")[:3] == ["No lasting change.", "Went and came back", 'ui.door "open" → "closed"']
    assert panel.failed_request.isVisible()
    assert shown("slow")[0].startswith("Nothing had changed") and shown("slow")[1].startswith("Late")
    assert panel.pending.isVisible() and not panel.failed_request.isVisible()
    assert "Pending: a timer of 2500 ms. It has finished since." in gui.all_text()
    troubled = gui.selection.recording.find_steps(StepFilter(only_problems=True))
    assert troubled == [steps[name] for name in ("redraw", "throws", "fetches")]


async def test_the_call_pane_says_unsettled_only_while_the_work_lasts(gui, write_page):
    script = "tool('start', () => { window.timer = setTimeout(() => {}, 50000); })"
    await gui.context.open(str(write_page("<button onclick='clearTimeout(timer)'>Stop</button>", script)))
    await gui.until(lambda: gui.inspector.tools)
    await gui.call("start")
    await gui.until(lambda: gui.caller.outcome.text() == "completed · unsettled")
    await gui.inspector.click("button")
    await gui.until(lambda: gui.caller.outcome.text() == "completed")

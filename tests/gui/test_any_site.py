from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from inspector.core.project_file import PROJECT_FILE, load_project
from inspector.gui.details.changes_panel import ChangesPanel
from inspector.gui.details.parity_panel import ParityPanel
from inspector.gui.details.state_panel import StatePanel
from inspector.gui.dialogs.parity_binding import BindingDialog
from inspector.gui.dialogs.project_settings import ProjectDialog
from inspector.gui.screen_map.panel import MapPanel
from inspector.gui.widgets.tree_view import NodeTree
from tests.gui.driver import LEFT, rows

MARKUP = "<b>bold</b><img src=x>&amp;"
FORM = """<form toolname=rename tooldescription=Rename
onsubmit="event.preventDefault(); event.respondWith('done')">
<input name=title><button>Go</button></form>"""


async def test_outcomes_dialogs_and_markup(gui, write_page, qtmodeltester):
    script = f"""
    const markup = {MARKUP!r}, properties = {{[markup]: {{type: "string", description: markup}}}};
    tool("marked", () => {{ localStorage[markup] = markup; return markup }},
         {{description: markup, title: markup, inputSchema: {{type: "object", properties}}}});
    tool("throws", function explode() {{ throw new Error(markup) }});
    tool("small", ({{n}}) => n,
         {{inputSchema: {{type: "object", properties: {{n: {{type: "integer", maximum: 3}}}}}}}});
    tool("asks", () => prompt(markup));
    const first = new AbortController();
    tool("later", () => 1, {{}}, {{signal: first.signal}});
    tool("swap", async () => {{
      await fetch("missing.json"); first.abort();
      tool("later", () => 1, {{description: "new"}}); tool("extra", () => 1);
    }});"""
    await gui.context.open(str(write_page(FORM, script)))
    await gui.inspector.list_tools()
    caller, changes, banners = gui.caller, gui.panel(ChangesPanel), gui.window.banners

    await gui.call("throws")
    assert MARKUP in changes.error.message.text()
    assert "An agent is told only" in gui.all_text()
    assert any("at " in line and "explode" in line for line in rows(changes.tree))

    gui.fill("small", n="7")
    assert not caller.call_button.isEnabled()
    assert "maximum of 3" in caller.problem.text()
    await gui.call("small", caller.force_button)
    assert rows(caller.result) == ["7"]

    await gui.call("swap")
    shown = rows(changes.tree)
    assert {"+ extra", "later redefined", 'description "later" → "new"'} <= set(shown)
    assert any(line.startswith("GET") and line.endswith("missing.json 404") for line in shown)

    for button, outcome in ((caller.cancel_button, "cancelled"), (caller.submit_button, "completed")):
        assert (await gui.call("rename", title=outcome)).status == "waiting"
        QTest.mouseClick(button, LEFT)
        await gui.until(lambda outcome=outcome: caller.outcome.text() == outcome)

    await gui.call("asks")
    assert banners.dialog.message.text() == MARKUP
    QTest.keyClicks(banners.answer, "yes")
    QTest.mouseClick(banners.accept, LEFT)
    await gui.until(lambda: rows(caller.result) == ["yes"])
    assert not banners.dialog.isVisible()

    await gui.call("marked")
    assert rows(caller.result) == [MARKUP]
    gui.panel(MapPanel)
    gui.panel(StatePanel)
    assert {label.textFormat() for label in gui.window.findChildren(QLabel) if "<b>" in label.text()} == {
        Qt.TextFormat.PlainText
    }
    trees = gui.window.findChildren(NodeTree)
    tips = [widget.toolTip() for widget in gui.window.findChildren(QWidget)]
    tips += [
        t.nodes.index_of(node).data(Qt.ItemDataRole.ToolTipRole) for t in trees for node in t.shown_rows()
    ]
    marked = [tip for tip in tips if "bold" in tip]
    assert marked
    for tip in marked:
        document = QTextDocument()
        document.setHtml(tip)
        assert MARKUP in document.toPlainText()
    for model in (gui.timeline.table.steps, changes.tree.nodes, gui.panel(StatePanel).tree.nodes):
        qtmodeltester.check(model)


async def test_bindings_mutes_and_secrets_are_remembered_for_the_site(gui, write_page):
    script = """localStorage.seats = 41; localStorage.owner = "Grace Hopper";
    tool("book", () => { localStorage.seats--; localStorage.visits = Math.random() });"""
    page = write_page("<h1 id=seats style='width: 5em'>41</h1>", script)
    await gui.context.open(str(page))
    assert "no verdict" in gui.panel(ParityPanel).body.title.text()
    gui.command("pick")
    await gui.click("#seats")
    dialog = await gui.dialog(BindingDialog)
    assert dialog.path.text() == "storage.local.seats"
    dialog.accept()
    await gui.until(lambda: "agrees" in gui.panel(ParityPanel).verdict.message.text())
    booked = await gui.call("book")
    await gui.until(lambda: "disagrees" in gui.panel(ParityPanel).verdict.message.text())
    # What the page does by itself does not push the call out of view.
    await gui.inspector.view.viewport.tab.page.evaluate("localStorage.unprompted = 1")
    await gui.until(lambda: "unprompted" in gui.selection.snapshot.state["storage"]["local"])
    assert gui.selection.number == booked.number

    gui.choose(gui.panel(ChangesPanel).tree, "local.visits", "Mute this path")
    assert "Muted 1 change" in rows(gui.panel(ChangesPanel).tree)
    gui.panel(StatePanel).search.setText("hopper")
    gui.choose(gui.panel(StatePanel).tree, "storage.local.owner", "Redact this path")
    assert "Grace Hopper" not in gui.all_text()

    gui.tools.search.setText("book")
    await gui.context.open(str(page))
    await gui.until(lambda: not gui.tools.search.text())
    settings = gui.inspector.settings
    assert settings.parity == {"#seats": "storage.local.seats"}
    assert (settings.mute, settings.redact) == (["storage.local.visits"], ["storage.local.owner"])

    await gui.context.open(str(write_page("", "document.modelContext.registerTool({name: 'no good'})")))
    assert gui.inspector.settings.parity == {}
    await gui.until(lambda: "rejected a registration" in gui.all_text())
    assert gui.tools.body.title.text() == "The page offers no tools"


async def test_the_project_dialog_and_a_missing_browser(offline, tmp_path):
    (tmp_path / PROJECT_FILE).write_text("# ours\nseed: 7\n")
    offline.command("project")
    dialog = await offline.dialog(ProjectDialog)
    dialog.editors["redact"].setPlainText("app.[")
    dialog.accept()
    assert dialog.problem.text().startswith("Secret: ") and "not a valid path" in dialog.problem.text()
    assert dialog.editors["redact"].isVisible()
    for typed in ("0", "soon"):
        dialog.editors["timeout"].setText(typed)
        dialog.accept()
        assert dialog.problem.text() == "Timeout must be a number of seconds, more than 0 and at most 86,400."
        assert dialog.focusWidget() is dialog.editors["timeout"] and dialog.focusWidget().isVisible()
    dialog.editors["timeout"].clear()
    dialog.editors["redact"].setPlainText("app.card\r\n\n")
    dialog.accept()
    await offline.until(lambda: offline.context.settings.redact == ["app.card"])
    assert load_project(tmp_path).model_dump(exclude_defaults=True) == {"seed": 7, "redact": ["app.card"]}
    assert "# ours" in (tmp_path / PROJECT_FILE).read_text()

    # Left out, it means "ask" to the window, so the default can be written and taken back.
    for answer in ("dismiss", None):
        offline.command("project")
        dialog = await offline.dialog(ProjectDialog)
        choice = dialog.editors["dialogs"]
        assert choice.currentData() != answer
        choice.setCurrentIndex(choice.findData(answer) if answer else 0)
        dialog.accept()
        await offline.until(
            lambda a=answer: ("dialogs" in offline.context.settings.model_fields_set) == bool(a)
        )
        assert ("dialogs: dismiss" in (tmp_path / PROJECT_FILE).read_text()) == bool(answer)

    await offline.context.open("demo:store")
    await offline.until(offline.window.banners.lost.isVisible)
    assert "no-browser" in offline.window.banners.lost.message.text()
    assert offline.window.banners.reconnect.text() == "Try again"

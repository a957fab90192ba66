import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from starlette.responses import Response

from inspector import Settings
from inspector.gui import user_data
from inspector.gui.llm_agent.view import ModelView
from tests.agents.scripted import calls, says
from tests.gui.driver import rows

KEY = "sk-test-4f9a2c7e"


async def test_the_model_view(gui, model, notes_page, monkeypatch):
    monkeypatch.setenv("WEBMCP_MODEL_KEY", KEY)
    gui.context.reveal.emit("Model")
    view = gui.window.findChild(ModelView)

    def until(condition):
        return gui.until(lambda: view.catch_up() or condition())

    def send(prompt):
        view.prompt.setText(prompt)
        QTest.keyClick(view.prompt, Qt.Key.Key_Return)

    def choose_first_call():
        first = next(node for node in view.tree.shown_rows() if node.key == ("call", 0))
        view.tree.setCurrentIndex(view.tree.nodes.index_of(first))

    await until(lambda: "llama-server" in view.body.advice.text())
    view.setup.url.setText(model.url)
    await until(lambda: view.body.title.text() == "No live page")
    await gui.context.open(str(notes_page), settings=Settings(state="app", timeout=30, settle=10))
    await until(view.prompt.isEnabled)

    model.play(Response("Out of memory", 500))
    send("Note milk")
    await until(lambda: "answered 500: Out of memory" in view.status.message.text())
    assert view.setup.url.isEnabled() and view.prompt.text() == "Note milk"

    model.play(calls(notes_add={"text": "milk"}), calls(clear={}), calls(send={}), says("<b>Done</b>"))
    send("Note milk")
    await until(view.approval.isVisible)
    assert json.loads(view.approval.arguments.toPlainText()) == {"text": "milk"}
    assert gui.inspector.read("app.notes") == []
    view.approval.allow_button.click()
    await until(lambda: "clear" in view.approval.question.text())
    view.approval.decline_button.click()
    await until(lambda: "send" in view.approval.question.text())
    view.approval.all_button.click()
    await until(lambda: "waiting for you" in view.status.message.text())
    await gui.inspector.click("button")
    await until(lambda: view.status.message.text() == "<b>Done</b>")
    assert view.status.message.textFormat() == Qt.TextFormat.PlainText
    assert {'app.notes[0] + "milk"', "tools: +clear", "clear {} not called"} <= set(rows(view.tree))
    assert json.JSONDecoder().raw_decode(view.detail.toPlainText())[0] == model.requests[-1]

    choose_first_call()
    assert view.detail.toPlainText() == model.told()[0]
    assert KEY not in gui.all_text() and user_data.preferences().value("model/url") == model.url

    model.play(calls(clear={}))
    send("Clear")
    await until(view.approval.isVisible)
    view.stop_button.click()
    await until(lambda: view.status.message.text() == "Stopped.")
    assert not view.approval.isVisible() and gui.inspector.read("app.notes") == ["milk"]

    choose_first_call()
    view.step_button.click()
    assert (gui.selection.step.label, gui.selection.step.note) == ("notes.add", "Prompt: Note milk")

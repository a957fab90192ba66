import pytest

from demo_site.server import serve
from inspector.agents.loop.model_endpoint import KEY_VARIABLE, MODEL_VARIABLE, URL_VARIABLE
from tests.agents.scripted import ScriptedModel
from tests.cli.conftest import here  # noqa: F401
from tests.gui.conftest import gui, offline  # noqa: F401

NOTES = """
window.app = {notes: [], sent: false};
const text = {type: "object", properties: {text: {type: "string"}}, required: ["text"]};
tool("notes.add", ({text}) => {
  if (app.notes.push(text) == 1) tool("clear", () => void (app.notes = []));
  return {count: app.notes.length};
}, {inputSchema: text});
tool("count", () => app.notes.length, {annotations: {readOnlyHint: true}});
tool("refuse", () => ({success: false, message: "Not today."}));
tool("hang", () => new Promise(() => {}));
$("form").onsubmit = (event) => {
  event.preventDefault();
  app.sent = true;
  event.respondWith(Promise.resolve("Sent."));
};
"""
FORM = '<form toolname="send" tooldescription="Send."><input name="to"><button>Send</button></form>'


@pytest.fixture
def notes_page(write_page):
    """Watch it with `state="app"`. The tool `clear` comes with the first note."""
    return write_page(FORM, NOTES)


@pytest.fixture(scope="session")
def served_model():
    scripted = ScriptedModel()
    with serve(scripted.app) as origin:
        scripted.url = f"{origin}/v1"
        yield scripted


@pytest.fixture
def no_model(monkeypatch):
    for name in (URL_VARIABLE, MODEL_VARIABLE, KEY_VARIABLE):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def model(served_model, no_model):
    served_model.play()
    return served_model

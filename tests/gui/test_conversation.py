import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from inspector.analysis.chat_threads import threads_in
from inspector.cli.main import main
from inspector.gui.conversation.panel import ConversationPanel
from inspector.gui.timeline.table import StepTable
from tests.gui.driver import LEFT, rows

# A help desk with no SDK: only the hook.
DESK = """
const state = {email: 'ada@example.test', pin: '4821', busy: 0};
window.threads = JSON.parse(sessionStorage.kept ?? '[]');
const link = __WEBMCP_INSPECTOR_HOOK__.attach({
  name: 'Desk', snapshot: () => ({...state}), redact: ['email', 'pin'], threads: () => threads,
});
window.post = (id, actor, text) => {
  if (!threads.some((thread) => thread.id === id)) threads.push({id, status: 'open', messages: []});
  const {messages} = threads.find((thread) => thread.id === id);
  messages.push({id: messages.length, actor, text});
  state.busy = 1 - state.busy;
  link.transition({action: `posted/${actor}`});
};
tool('ask', ({text}) => { post('t1', 'customer_agent', text); post('t1', 'service_agent', 'We wrote'); },
  {inputSchema: {type: 'object', properties: {text: {type: 'string'}}}});
tool('finish', () => {
  threads[0].messages[1].text += ` to ${state.email}`;
  threads[0].status = 'closed';
  sessionStorage.kept = JSON.stringify(threads);
});
tool('flood', () => {
  const messages = Array.from({length: 2001}, (_, id) => ({id, actor: `bot${id % 6}`, text: `No. ${id}`}));
  messages[2000].text = 'long '.repeat(10000);
  threads.push({id: 'big', messages});
});
$('button').onclick = () => post('t2', 'human', state.pin);
"""


async def test_a_page_with_only_the_hook(gui, write_page, tmp_path, capsys):
    picture = QImage(60, 60, QImage.Format.Format_RGB32)
    picture.fill(QColor("lime"))
    picture.save(str(tmp_path / "lime.png"))
    markup = f"<b>Hi</b> <img src='{tmp_path}/lime.png'>"
    await gui.context.open(str(write_page("<button>Send</button>", DESK)))
    panel, page, recording = gui.panel(ConversationPanel), gui.inspector, gui.selection.recording
    assert "threads()" in panel.body.advice.text()

    def said():
        gui.window.catch_up()
        return [(each.actor, each.text, each.origin) for each in panel.messages.bubbles]

    asked = (await page.call("ask", {"text": markup})).step
    assert said() == [
        ("customer_agent", markup, f"step {asked} · ask · posted/customer_agent"),
        ("service_agent", "We wrote", f"step {asked} · ask · posted/service_agent"),
    ]
    drawn = gui.window.grab().toImage()
    assert bytes([0, 255, 0, 255]) * 20 not in bytes(drawn.constBits())
    # The call set a value and set it back.
    assert recording.step(asked).change_count == 2
    assert gui.window.findChild(StepTable).steps.index(asked - 1, 5).data() == "–"

    (clicked,) = await page.click("button")
    assert said() == [("human", "[redacted]", f"step {clicked} · click Send · posted/human")]
    assert rows(panel.threads) == ["t1", "t2"]
    await page.view.viewport.tab.page.evaluate("post('t1', 'night_shift', 'Anyone there?')")
    await gui.until(lambda: len(said()) == 3)
    pushed = panel.messages.bubbles[2].step
    assert (recording.step(pushed).actor, recording.step(pushed).label) == ("page", "posted/night_shift")

    await page.call("finish")
    assert (said()[1][1], panel.status.text()) == ("We wrote to [redacted]", "closed")
    await page.reload()
    assert [len(thread.messages) for thread in threads_in(recording)] == [3, 1]

    await page.call("flood")
    await gui.until(lambda: said() and panel.facts.text() == "1,501 to 2,000 of 2,000 messages")
    assert len(said()[-1][1]) <= 20_002
    assert "last 2000 messages" in next(d.message for d in page.diagnostics if d.code == "threads-unreadable")
    assert list(gui.timeline.lanes.names.values())[3:] == [
        "customer_agent",
        "service_agent",
        "night_shift",
        "others",
    ]

    saved = tmp_path / "desk.wmcp"
    await gui.context.save(saved, pictures=False)
    assert b"ada@example" not in saved.read_bytes()
    await gui.context.open(str(saved))
    gui.selection.select(pushed)
    await gui.until(lambda: len(said()) == 3 and panel.title.text() == "t1")
    assert (said()[1][1], panel.status.text()) == ("We wrote", "open")
    view = panel.messages
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(1)).center())
    said()
    assert gui.selection.number == asked
    assert [(each.chosen, each.later) for each in view.bubbles] == [
        (True, False),
        (True, False),
        (False, True),
    ]
    QTest.keyClick(view, Qt.Key.Key_Down)
    assert gui.selection.number == pushed

    capsys.readouterr()
    assert main(["show", str(saved), "--json"]) == 0
    first = json.loads(capsys.readouterr().out)["threads"][0]
    assert (first["id"], first["status"], first["messages"][0]["step"]) == ("t1", "closed", asked)
    assert main(["show", str(saved)]) == 0
    assert 'night_shift says "Anyone there?"' in capsys.readouterr().out

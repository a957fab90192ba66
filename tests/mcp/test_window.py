import asyncio
import json

from PySide6.QtWidgets import QApplication

from inspector.gui.mcp.panel import McpPanel
from tests.gui.conftest import offline  # noqa: F401
from tests.manifest.support import SAMPLE, Counter
from tests.mcp.support import ask, client_of


async def test_the_window_serves_what_it_has_open_and_asks_before_a_write(offline):  # noqa: F811
    gui, counter = offline, Counter()
    with counter.app:
        await gui.context.open(str(SAMPLE))
        gui.context.reveal.emit("MCP")
        panel = gui.window.findChild(McpPanel)
        strip = panel.approvals
        panel.port.setValue(0)
        await gui.until(panel.start_button.isEnabled)
        panel.start_button.click()
        await gui.until(lambda: panel.endpoint and panel.copy_button.isVisible())
        panel.copy_button.click()
        (entry,) = json.loads(QApplication.clipboard().text())["mcpServers"].values()
        token = entry["headers"]["Authorization"].removeprefix("Bearer ")
        assert token not in gui.all_text()
        assert panel.client_label.text() == "No client has connected yet"
        async with client_of(entry["url"], token) as client:
            await ask(client, "peek")
            await gui.until(lambda: panel.traffic.text().startswith("1 call, the last to peek"))
            assert panel.client_label.text() == "mcp has connected"
            call = asyncio.ensure_future(client.call_tool("add", {"amount": "two"}))
            await gui.until(lambda: call.done() or strip.isVisible())
            assert strip.isHidden() and "break the schema of add" in (await call).content[0].text
            for press, count in ((strip.decline, 0), (strip.allow, 2)):
                call = asyncio.ensure_future(
                    client.call_tool("invoke_action", {"action": "add", "params": {"amount": 2}})
                )
                await gui.until(strip.isVisible)
                assert "call add" in strip.message.text() and counter.state["count"] == 0
                press.click()
                assert ((await call).is_error, counter.state["count"]) == (not count, count)
            call = asyncio.ensure_future(client.call_tool("add"))
            await gui.until(strip.isVisible)
            call.cancel()
            await gui.until(strip.isHidden)
            panel.ask.click()
            assert (await ask(client, "add"))["result"]["count"] == 3
        assert [step.label for step in gui.inspector.recording.steps(2)] == ["peek", "add", "add"]
        await gui.context.open(str(SAMPLE))
        await gui.until(lambda: panel.endpoint is None)

"""Opt-in: set WEBMCP_TEST_MODEL_URL to a running llama.cpp or Ollama endpoint. See docs/agent.md."""

import os

import pytest

from inspector.agents.loop.agent import Agent, AgentOptions
from inspector.agents.loop.model_endpoint import Endpoint
from inspector.agents.loop.tool_provider import PageTools

URL = os.environ.get("WEBMCP_TEST_MODEL_URL")
LAMP = """
window.app = {color: "white"};
const color = {enum: ["white", "red", "green", "blue"]};
tool("set_color", ({color}) => { app.color = color; return `The lamp is now ${color}.`; }, {
  description: "Set the color of the lamp.",
  inputSchema: {type: "object", properties: {color}, required: ["color"], additionalProperties: false},
});
"""


@pytest.mark.skipif(not URL, reason="WEBMCP_TEST_MODEL_URL names no model server")
async def test_a_real_model_makes_a_real_call(open_page):
    async def approve(_tool, _args):
        return True

    page = await open_page(script=LAMP, state="app")
    options = AgentOptions(steps=3, constrain=True, fields={"temperature": 0, "max_tokens": 100})
    exchange = await Agent(Endpoint.find(URL), PageTools(page), approve, options).ask(
        "Set the color to green."
    )
    print(exchange.ending, exchange.answer, [(each.name, each.arguments) for each in exchange.attempts])
    assert page.read("app.color") == "green"
    assert [change.path for change in exchange.attempts[0].call.changes] == ["app.color"]

import json
import uuid
from contextlib import contextmanager
from datetime import date

import httpx
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from demo_site.consultation.agent.capabilities import CAPABILITIES
from demo_site.consultation.agent.llm_planner import FINISH, PROMPT
from demo_site.consultation.config import Config
from demo_site.consultation.lazy_gateway import LazyGateway
from demo_site.server import create_app, serve

TUESDAY = date(2026, 3, 3)
KEY = "sk-test-0123456789"
PRIVATE = [*CAPABILITIES, FINISH, KEY, *PROMPT.split(". ")]


class Client(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=f"{url}api", trust_env=False, timeout=60, verify=False)
        self.url = url

    def send_message(self, message, thread=None, door="agent", **fields):
        path = f"/{door}/threads/{thread}/messages" if thread else f"/{door}/threads"
        return self.post(path, json={"message": message, "request_id": uuid.uuid4().hex, **fields})

    def say(self, *args, **fields):
        return self.send_message(*args, **fields).raise_for_status().json()

    def answered(self, thread):
        while (view := self.get(f"/threads/{thread}").raise_for_status().json())["status"] != "answered":
            pass
        return view["messages"]


@contextmanager
def running(database, port=0, **options):
    gateway = LazyGateway(Config(**{"database_url": database, "today": TUESDAY, "patience": 60} | options))
    with serve(create_app(gateway), port, gateway.close) as origin, Client(f"{origin}/store/") as client:
        yield client


def calls(**tools):
    """A model's message that calls these tools."""
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in tools.items()]
    return {"tool_calls": [{"id": f["name"], "type": "function", "function": f} for f in functions]}


@contextmanager
def scripted_model(script):
    """A chat-completions server. Each step is a message, an error status, or a function that gives one."""
    asked = []

    async def complete(request):
        asked.append(await request.json() | {"authorization": request.headers.get("authorization")})
        step = script.pop(0)
        step = await step(request) if callable(step) else step
        if isinstance(step, int):
            return Response(f"Bad key {KEY}", step)
        return JSONResponse({"choices": [{"message": {"role": "assistant", "content": None} | step}]})

    with serve(Starlette(routes=[Route("/v1/chat/completions", complete, methods=["POST"])])) as origin:
        yield f"{origin}/v1", asked


def hang(reached):
    """A step that sets the event, and does not answer while its caller lives."""

    async def step(request):
        reached.set()
        await request.receive()
        return 500

    return step

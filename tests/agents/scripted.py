"""A chat completions server that plays a script, and notes what it was sent."""

import asyncio
import json

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inspector.agents.loop.model_endpoint import Endpoint

# In a script: take the request, and never answer it.
SILENCE = object()


def says(text):
    return {"role": "assistant", "content": text}


def calls(*pairs, **named):
    """Arguments that are text go as they are."""
    listed = [
        {"type": "function", "function": {"name": n, "arguments": a if isinstance(a, str) else json.dumps(a)}}
        for n, a in [*pairs, *named.items()]
    ]
    return {"role": "assistant", "content": None, "tool_calls": listed}


class ScriptedModel:
    def __init__(self):
        self.app = Starlette(routes=[Route("/v1/chat/completions", self._complete, methods=["POST"])])
        self.url = ""
        self.play()

    def play(self, *script):
        """Each entry is a message, a Response or SILENCE. The last one repeats."""
        self.script, self.requests, self.headers = list(script), [], []

    def endpoint(self, **options):
        return Endpoint.find(self.url, **options)

    def offered(self, request):
        return [tool["function"]["name"] for tool in self.requests[request].get("tools", [])]

    def told(self):
        """The answers to calls, in the last request."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    async def _complete(self, request):
        self.requests.append(await request.json())
        self.headers.append(request.headers)
        entry = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        if entry is SILENCE:
            await asyncio.wait_for(request.receive(), 120)
            return Response()
        return entry if isinstance(entry, Response) else JSONResponse({"choices": [{"message": entry}]})

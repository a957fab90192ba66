"""The public HTTP routes. The route decides who is speaking, and none speaks as the service."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from anyio.to_thread import run_sync
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from demo_site.consultation.api import MAX_TEXT, Actor, Post, RefusalError, ThreadView
from demo_site.consultation.config import Config
from demo_site.consultation.database import SchemaError
from demo_site.consultation.service import Service

MAX_BODY = 16 * 1024

_SPEAKERS: dict[str, Actor] = {"agent": "customer_agent", "breeze": "human"}
_UNCACHED = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

log = logging.getLogger(__name__)


class Gateway:
    def __init__(self, config: Config | None = None) -> None:
        self._config = config
        self._service: Service | None = None
        self._opening = asyncio.Lock()
        routes = [
            Route("/threads/{thread_id}", self._status),
            Route("/threads/{thread_id}/events", self._events),
        ]
        routes += [
            Route(f"/{door}{path}", partial(self._post, actor), methods=["POST"])
            for door, actor in _SPEAKERS.items()
            for path in ("/threads", "/threads/{thread_id}/messages")
        ]
        failures = dict.fromkeys([RefusalError, SQLAlchemyError, ClientDisconnect], _refuse)
        self.app = Starlette(routes=routes, exception_handlers=failures)

    async def close(self) -> None:
        if self._service:
            await self._service.close()

    async def _open(self) -> Service:
        async with self._opening:
            try:
                self._service = self._service or await run_sync(
                    Service, self._config or Config.from_environment()
                )
            except (SchemaError, ImportError, OSError, ValueError) as error:
                raise _unavailable(error) from None
            return self._service

    async def _post(self, actor: Actor, request: Request) -> Response:
        post, after = await _read_post(request), _after(request)
        service = await self._open()
        return _json(await service.post(request.path_params.get("thread_id"), actor, post, after))

    async def _status(self, request: Request) -> Response:
        service = await self._open()
        return _json(await service.status(request.path_params["thread_id"], _after(request)))

    async def _events(self, request: Request) -> Response:
        service = await self._open()
        thread = await service.read(request.path_params["thread_id"])

        async def events(sent: int) -> AsyncIterator[str]:
            yield "retry: 1000\n\n"
            # The browser connects again, and is then told that the service is unavailable.
            with suppress(SQLAlchemyError):
                async for now in service.watch(thread.id):
                    for message in now.messages[sent:]:
                        yield f"id: {message.id}\ndata: {message.model_dump_json(exclude_none=True)}\n\n"
                        sent = message.id

        return StreamingResponse(events(_after(request)), media_type="text/event-stream", headers=_UNCACHED)


def _after(request: Request) -> int:
    text = request.headers.get("last-event-id") or request.query_params.get("after", "0")
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise RefusalError(400, "INVALID_INPUT", "`after` must be a message's id, or 0.")
    return int(text)


async def _read_post(request: Request) -> Post:
    # Another site's page cannot send this type without a permission that is never given.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RefusalError(415, "INVALID_INPUT", "Send the message as application/json.")
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            reason = f"The request is too large. A message holds at most {MAX_TEXT} characters."
            raise RefusalError(413, "INVALID_INPUT", reason)
    try:
        return Post.model_validate_json(body)
    except ValidationError as invalid:
        problems = invalid.errors()
    if any(problem["loc"] == ("actor",) for problem in problems):
        raise RefusalError(403, "ACTOR_NOT_ALLOWED", "A message cannot name its actor: the server sets it.")
    first = problems[0]
    place = f"{str(first['loc'][0])[:40]}: " if first["loc"] and first["type"] != "message" else ""
    raise RefusalError(422, "INVALID_INPUT", place + first["msg"])


def _json(view: ThreadView) -> Response:
    return JSONResponse(view.model_dump(exclude_none=True), headers=_UNCACHED)


def _unavailable(cause: Exception) -> RefusalError:
    """The cause may name a host or a user, so only the server's log gets it."""
    if not isinstance(cause, ClientDisconnect):
        hint = ' Install "webmcp-inspector[postgres]".' if isinstance(cause, ImportError) else ""
        log.error("The consultation service is unavailable: %s%s", cause, hint)
    return RefusalError(503, "SERVICE_UNAVAILABLE", "The consultation service is unavailable.")


def _refuse(_: Request, error: Exception) -> Response:
    refusal = error if isinstance(error, RefusalError) else _unavailable(error)
    return JSONResponse({"code": refusal.code, "error": str(refusal)}, refusal.http_status, _UNCACHED)

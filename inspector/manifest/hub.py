"""The HTTP server that apps connect to. It runs while an inspector has a manifest open."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakKeyDictionary

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from inspector.manifest.app_channel import AppChannel, AppReport
from inspector.manifest.loopback_server import serve_loopback
from inspector.manifest.tokens import HUB_VARIABLE, hub_key
from inspector.model.errors import InputError, SetupError
from inspector.model.values import storable

LARGEST_REPORT = 8 * 2**20


class _Hub:
    def __init__(self) -> None:
        self.links: dict[str, AppChannel] = {}
        self._serving = AsyncExitStack()
        self._changing = asyncio.Lock()

    async def add(self, name: str, link: AppChannel) -> None:
        async with self._changing:
            if name in self.links:
                raise InputError(f"The app {name} is open already, and can have one inspector at a time.")
            if not self.links:
                await self._start()
            self.links[name] = link

    async def remove(self, name: str) -> None:
        async with self._changing:
            self.links.pop(name).cut()
            if not self.links:
                await self._serving.aclose()

    async def _start(self) -> None:
        routes = [
            Route("/apps/{name}/events", self._events),
            Route("/apps/{name}/reports", self._reports, methods=["POST"]),
        ]
        key = hub_key()
        try:
            await self._serving.enter_async_context(
                serve_loopback(Starlette(routes=routes), *key, for_pages=True)
            )
        except OSError:
            raise SetupError(
                f"The hub cannot listen on port {key.port}. If another inspector has a manifest open, "
                f"close it, or give this one and its app their own {HUB_VARIABLE}=PORT:TOKEN."
            ) from None

    def _link(self, request: Request) -> AppChannel:
        if (link := self.links.get(request.path_params["name"])) is None:
            raise HTTPException(404, "No manifest of that name is open.")
        return link

    async def _events(self, request: Request) -> Response:
        link, instance = self._link(request), request.query_params.get("instance")
        if not instance:
            raise HTTPException(400, "Add ?instance= and a random text that stands for this run of the app.")
        if not link.admit(instance):
            raise HTTPException(409, "A newer run of the app has connected.")
        events = link.events(request.headers.get("last-event-id", ""))
        return StreamingResponse(
            events, headers={"Cache-Control": "no-store"}, media_type="text/event-stream"
        )

    async def _reports(self, request: Request) -> Response:
        try:
            report = await _report_in(request)
        except ClientDisconnect:
            raise HTTPException(400) from None
        except HTTPException as refusal:
            self._link(request).refuse(refusal.detail)
            raise
        link = self._link(request)
        if report.session != link.session or not link.session:
            raise HTTPException(409, "That session has ended.")
        link.receive(report)
        return Response(status_code=204)


async def _report_in(request: Request) -> AppReport:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_REPORT:
            raise HTTPException(413, f"A report is at most {LARGEST_REPORT // 2**20} MB.")
    try:
        # Python's own encoder writes NaN, which a page's writes as null.
        return AppReport.model_validate(storable(json.loads(body, parse_constant=lambda _: None)))
    except ValidationError as failure:
        error = failure.errors()[0]
        raise HTTPException(400, ": ".join([*map(str, error["loc"]), error["msg"]])) from None
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"A report must be JSON: {error}") from None


_hubs: WeakKeyDictionary[asyncio.AbstractEventLoop, _Hub] = WeakKeyDictionary()


@asynccontextmanager
async def hosting(name: str, link: AppChannel) -> AsyncIterator[None]:
    hub = _hubs.setdefault(asyncio.get_running_loop(), _Hub())
    await hub.add(name, link)
    try:
        yield
    finally:
        await hub.remove(name)

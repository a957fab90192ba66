import asyncio
import json
import socket
from contextlib import suppress
from pathlib import Path
from threading import Thread
from urllib.parse import quote

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

HERE = Path(__file__).parent
TICK_SECONDS = 0.09


def application():
    listeners = {}

    async def after(request):
        await asyncio.sleep(float(request.query_params.get("ms", 0)) / 1000)

    async def echo(request):
        await after(request)
        return JSONResponse({"ok": True}, int(request.query_params.get("status", 200)))

    async def script(request):
        await after(request)
        return Response(request.query_params["code"], media_type="text/javascript")

    async def events(request):
        queue = listeners[request.query_params["page"]] = asyncio.Queue()

        async def stream():
            yield ":\n\n"
            while True:
                with suppress(TimeoutError):
                    yield await asyncio.wait_for(queue.get(), TICK_SECONDS)
                    continue
                yield 'data: {"type": "tick"}\n\n' if "ticks" in request.query_params else ":\n\n"

        return StreamingResponse(stream(), media_type="text/event-stream")

    async def publish(request):
        text, query = f"data: {(await request.body()).decode()}\n\n", request.query_params
        asyncio.get_running_loop().call_later(
            float(query["ms"]) / 1000, listeners[query["page"]].put_nowait, text
        )
        return JSONResponse({})

    async def talk(peer):
        async def reply(message):
            for ms, answer in message.get("replies", []):
                await asyncio.sleep(ms / 1000)
                await peer.send_json(answer)

        async def tick():
            while "ticks" in peer.query_params:
                await asyncio.sleep(TICK_SECONDS)
                await peer.send_json({"type": "tick"})

        await peer.accept()
        with suppress(ExceptionGroup):
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(tick())
                async for message in peer.iter_json():
                    tasks.create_task(reply(message))
                raise WebSocketDisconnect

    return Starlette(
        routes=[
            Route("/echo", echo, methods=["GET", "POST", "PUT"]),
            Route("/script", script),
            Route("/events", events),
            Route("/publish", publish, methods=["POST"]),
            WebSocketRoute("/socket", talk),
            Route("/", lambda _: FileResponse(HERE / "mechanisms.html")),
            Route("/mechanisms.js", lambda _: FileResponse(HERE / "mechanisms.js")),
        ]
    )


@pytest.fixture(scope="session")
def origin():
    # The socket listens from here on, so nobody has to wait for the thread.
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(
            uvicorn.Config(application(), log_level="critical", timeout_graceful_shutdown=1)
        )
        thread = Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def open_mechanisms(open_site, origin):
    """`await open_mechanisms(*background, **settings)`, with `window.model` as the `app` root."""

    async def open_(*background, **options):
        page = await open_site(f"{origin}/?{quote(json.dumps(background))}", state="window.model", **options)
        await page.check_arguments("script", {})
        return page

    return open_

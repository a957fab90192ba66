"""Has the rules judge the WebSocket messages that socket_gate.js holds in documents and in workers."""

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_records import Record
from inspector.browser.devtools import Channel, DevTools, NestedSession
from inspector.browser.init_scripts import GATE, script_named
from inspector.browser.outgoing import BINARY, Outgoing, Referee, Stub, body_of
from inspector.browser.own_targets import OwnTargets
from inspector.browser.request_gate import renew_loaders
from inspector.model.calls import SOCKET_METHOD, Request
from inspector.model.values import Json

# The adapter's tracing/sockets.ts knows the same names.
_DEV_SERVER = re.compile(r"vite-(hmr|ping)|webpack[-_]hmr|[/_]hmr\b|sockjs-node|livereload")
_BINDING = "__webmcpInspectorHeld"
# A worker's binding returns nothing, so each verdict comes back by its number.
_ASK_FROM_WORKER = f"""(message) => new Promise((resolve) => {{
  const number = ({GATE}.count = ({GATE}.count ?? 0) + 1);
  ({GATE}.waiting ??= new Map()).set(number, (stub) => ({GATE}.waiting.delete(number), resolve(stub)));
  {_BINDING}(JSON.stringify({{ ...message, number }}));
}})"""


class _Held(BaseModel):
    url: str
    method: str = SOCKET_METHOD
    type: str = ""
    protocol: str = ""
    text: str | None = None
    bytes: list[Annotated[int, Field(ge=0, le=255)]] | None = None
    watched: bool = False
    number: int = 0


class SocketGate:
    def __init__(self, referee: Referee, own: OwnTargets) -> None:
        self._referee, self._own = referee, own
        self._tasks = BackgroundTasks()
        self._workers: dict[str, NestedSession] = {}
        self._has_rules = self._holds_messages = False

    async def is_stopped(self, message: Json) -> bool:
        """Judges a document's message."""
        try:
            return await self._judge(_Held.model_validate(message)) is not None
        except ValidationError:
            return True

    async def switch(self, *, has_rules: bool, holds_messages: bool) -> None:
        self._has_rules, self._holds_messages = has_rules, holds_messages
        await self._tasks.finish(1)
        await asyncio.gather(*map(self._set_switch, list(self._workers.values())))

    async def follow_workers_of(self, parent: Channel) -> None:
        """A new worker waits until it has the gate."""
        self._listen_to(parent)
        parent.on("Target.attachedToTarget", lambda record: self._on_worker(parent, record["sessionId"]))
        await parent.send(
            "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, filter=[{"type": "worker"}]
        )

    async def follow_shared_workers(self, browser: DevTools) -> None:
        """The browser pauses them only for a kind of session that Playwright cannot speak on."""

        async def take_over(record: Record) -> None:
            try:
                if self._own.includes_target(target := record["targetInfo"]):
                    attached = await browser.send("Target.attachToTarget", targetId=target["targetId"])
                    session_id = attached["sessionId"]
                    await self._on_worker(browser, session_id)
                    if not record["waitingForDebugger"] and (worker := self._workers.get(session_id)):
                        await _reach_running(worker, target["type"])
            finally:
                await browser.tell("Target.detachFromTarget", sessionId=record["sessionId"])

        seen: set[str] = set()

        def on_attached(record: Record) -> None:
            # Our own attaching is announced too.
            if (target_id := record["targetInfo"]["targetId"]) not in seen:
                seen.add(target_id)
                self._tasks.start(take_over(record))

        self._listen_to(browser)
        browser.on("Target.attachedToTarget", on_attached)
        kinds = [{"type": "shared_worker"}, {"type": "service_worker"}]
        await browser.send(
            "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True, filter=kinds
        )

    async def close(self) -> None:
        await self._tasks.cancel()

    def _listen_to(self, parent: Channel) -> None:
        def on_message(record: Record) -> None:
            if worker := self._workers.get(record["sessionId"]):
                worker.receive(record["message"])

        def on_detached(record: Record) -> None:
            if worker := self._workers.pop(record["sessionId"], None):
                worker.close()

        parent.on("Target.receivedMessageFromTarget", on_message)
        parent.on("Target.detachedFromTarget", on_detached)

    def _on_worker(self, parent: Channel, session_id: str) -> asyncio.Task[None]:
        worker = self._workers[session_id] = NestedSession(parent, session_id)
        worker.on("Runtime.bindingCalled", lambda called: self._tasks.start(self._answer(worker, called)))
        return self._tasks.start(self._equip(worker))

    async def _equip(self, worker: NestedSession) -> None:
        # They are sent together, since a service worker answers nothing until it is let go.
        await asyncio.gather(
            worker.tell("Runtime.addBinding", name=_BINDING),
            self._set_switch(worker),
            self.follow_workers_of(worker),
            worker.tell("Runtime.runIfWaitingForDebugger"),
            return_exceptions=True,
        )

    async def _set_switch(self, worker: NestedSession) -> None:
        relay = _ASK_FROM_WORKER if self._has_rules else "undefined"
        ask = f"{GATE}.relay" if self._holds_messages else "undefined"
        switch = f"{GATE}.relay = {relay}; void ({GATE}.ask = {ask})"
        await worker.tell("Runtime.evaluate", expression=script_named("socket_gate") + switch)

    async def _answer(self, worker: NestedSession, called: Record) -> None:
        with suppress(ValidationError):
            held = _Held.model_validate_json(called["payload"])
            stub = await self._judge(held)
            verdict = json.dumps(stub and asdict(stub))
            await worker.tell("Runtime.evaluate", expression=f"{GATE}.waiting.get({held.number})({verdict})")

    async def _judge(self, held: _Held) -> Stub | None:
        if held.method == SOCKET_METHOD and _DEV_SERVER.search(
            f"{held.url.partition('?')[0]} {held.protocol}"
        ):
            return None
        if held.text is None:
            content, body = None if held.bytes is None else bytes(held.bytes), BINARY
        else:
            content = held.text.encode(errors="replace")
            body = body_of(content, held.type)
        request = Request(method=held.method.upper(), url=held.url, request_body=body)
        outgoing = Outgoing(request, content, _is_live, reports_itself=held.watched)
        return await self._referee.judge(outgoing)


async def _is_live() -> bool:
    """A sender that has gone never hears the verdict, so its message stays where it is."""
    return True


async def _reach_running(worker: NestedSession, kind: str) -> None:
    if kind == "shared_worker":
        await worker.tell("Runtime.evaluate", expression=script_named("shared_worker_gate"))
    else:
        await renew_loaders(worker)

"""An app's side of the hub. bridge_js/sdk/src/manifest/hub.ts is the same for pages."""

import asyncio
import json
import logging
import secrets
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

import httpx

from inspector.manifest.tokens import HubKey
from inspector.model.values import Json

_RETRY_SECONDS = 0.2
_MOST_UNSENT = 1000
# How long an app that is leaving waits for the hub to take each report.
_LEAVING_SECONDS = 2
_log = logging.getLogger(__name__)


class HubClient:
    def __init__(
        self,
        name: str,
        key: HubKey,
        on_session: Callable[[], object],
        on_action: Callable[[str, Json, str], object],
    ) -> None:
        """`on_session` should report the state. `on_action` is given the action, its params and its id."""
        self._url = f"http://127.0.0.1:{key.port}/apps/{quote(name)}/"
        self._headers = {"Authorization": f"Bearer {key.token}"}
        self._on_session, self._on_action = on_session, on_action
        self._instance = secrets.token_hex(8)
        self._session = self._last_event_id = ""
        self._sequence = 0
        self._unsent: deque[dict[str, Json]] = deque(maxlen=_MOST_UNSENT)
        self._has_unsent = asyncio.Event()
        # While draining: whether the hub answered, for each attempt to send.
        self._attempts: asyncio.Queue[bool] | None = None

    def report(self, report: dict[str, Json]) -> None:
        if self._session:
            self._sequence += 1
            self._unsent.append(report | {"session": self._session, "sequence": self._sequence})
            self._has_unsent.set()

    async def drain(self) -> None:
        """Waits for the unsent reports to go out, for as long as the hub keeps taking them."""
        attempts = self._attempts = asyncio.Queue()
        with suppress(TimeoutError):
            while self._unsent:
                if not await asyncio.wait_for(attempts.get(), _LEAVING_SECONDS):
                    return

    async def run(self) -> None:
        """Connects whenever there is a hub, until a newer run of the app takes its place."""
        # Loopback needs no proxy, and no certificates loaded.
        async with httpx.AsyncClient(
            base_url=self._url, headers=self._headers, trust_env=False, verify=False, timeout=60
        ) as http:
            sending = asyncio.create_task(self._send(http))
            try:
                while True:
                    with suppress(httpx.TransportError):
                        if refusal := await self._listen(http):
                            return _log.warning("The hub turned this app away: %s", refusal)
                    await asyncio.sleep(_RETRY_SECONDS)
            finally:
                self._unsent.clear()
                self._session = ""
                sending.cancel()
                await asyncio.wait([sending])

    async def _listen(self, http: httpx.AsyncClient) -> str | None:
        resume = {"Last-Event-ID": self._last_event_id} if self._last_event_id else {}
        async with http.stream(
            "GET", "events", params={"instance": self._instance}, headers=resume
        ) as stream:
            if stream.status_code in (401, 409):
                return (await stream.aread()).decode()
            # The hub has not opened this app yet, or another program has its port.
            if not stream.headers.get("content-type", "").startswith("text/event-stream"):
                return None
            event: dict[str, str] = {}
            async for line in stream.aiter_lines():
                if line:
                    field, _, value = line.partition(": ")
                    event[field] = value
                else:
                    self._receive(event)
                    event = {}
        return None

    def _receive(self, event: dict[str, str]) -> None:
        data = json.loads(event.get("data", "{}"))
        if event.get("event") == "hello" and data["session"] != self._session:
            self._session, self._sequence = data["session"], 0
            self._unsent.clear()
            self._on_session()
        elif event.get("event") == "action":
            self._last_event_id = event["id"]
            self._on_action(data["action"], data["params"], event["id"])

    async def _send(self, http: httpx.AsyncClient) -> None:
        while await self._has_unsent.wait():
            self._has_unsent.clear()
            while self._unsent:
                report = self._unsent[0]
                try:
                    answer = await http.post("reports", content=json.dumps(report))
                except httpx.TransportError:
                    self._attempted(answered=False)
                    await asyncio.sleep(_RETRY_SECONDS)
                    continue
                if self._unsent and self._unsent[0] is report:
                    self._unsent.popleft()
                if answer.status_code in (400, 413):
                    _log.warning("The hub refused a report: %s", answer.text)
                self._attempted(answered=True)

    def _attempted(self, *, answered: bool) -> None:
        if self._attempts is not None:
            self._attempts.put_nowait(answered)

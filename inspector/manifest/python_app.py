"""Lets agents into a Python program."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from anyio.from_thread import start_blocking_portal
from pydantic_core import to_jsonable_python

from inspector.manifest.hub_client import HubClient
from inspector.manifest.loading import load_manifest
from inspector.manifest.tokens import hub_key
from inspector.model.errors import InputError
from inspector.model.schemas import SchemaCheck
from inspector.model.values import Json, copy_value

Listener = Callable[[str, str, dict[str, Json]], object]
_log = logging.getLogger(__name__)


class ManifestApp:
    """One bus for a person's moves and an agent's. Inside `with`, it is connected whenever there is a hub.

    Handlers take their params by keyword and run one at a time, an agent's on another thread.
    """

    def __init__(
        self, manifest: str | Path, *, state: Callable[[], Any], handlers: Mapping[str, Callable[..., Any]]
    ) -> None:
        self._manifest = load_manifest(manifest)
        if unhandled := [name for name in self._manifest.actions if name not in handlers]:
            raise InputError(f"These actions of {manifest} have no handler: {', '.join(unhandled)}.")
        # Calling one would do nothing, and be reported as a success.
        if awaited := [name for name, each in handlers.items() if inspect.iscoroutinefunction(each)]:
            raise InputError(f"A handler must be a plain function, and not async: {', '.join(awaited)}.")
        self._checks = {name: SchemaCheck(each.input_schema) for name, each in self._manifest.actions.items()}
        self._state, self._handlers = state, handlers
        self._listeners: list[Listener] = []
        self._turn = threading.RLock()
        self._connected = ExitStack()
        self._send: Callable[[dict[str, Json]], object] | None = None

    def __enter__(self) -> Self:
        def in_turn(work: Callable[..., object], *args: Json) -> None:
            # The worker takes no more once the app is leaving.
            with suppress(RuntimeError):
                worker.submit(work, *args).add_done_callback(lambda done: done.cancelled() or done.result())

        client = HubClient(
            self._manifest.name,
            hub_key(),
            on_session=lambda: in_turn(self.changed, "connect"),
            on_action=lambda action, params, ack: in_turn(self._dispatch, "agent", action, params, ack),
        )
        # A slow handler must not hold up the event stream.
        worker = ThreadPoolExecutor(1)
        portal = self._connected.enter_context(start_blocking_portal())
        loop = portal.call(asyncio.get_running_loop)
        self._send = lambda report: loop.call_soon_threadsafe(client.report, report)
        self._connected.callback(portal.start_task_soon(client.run).cancel)
        # On leaving, the action under way ends, then its report goes out, and then the stream is closed.
        self._connected.callback(portal.call, client.drain)
        self._connected.callback(worker.shutdown, cancel_futures=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._connected.close()
        self._send = None

    def perform(self, action: str, params: Mapping[str, Json] | None = None) -> dict[str, Json]:
        """Runs an action for a person. A refusal is `{"ok": False, "error": …}`."""
        return self._dispatch("human", action, dict(params or {}))

    def changed(self, label: str) -> None:
        """Call after each change of state that no action made."""
        with self._turn:
            self._report({"actor": "page", "action": label})

    def subscribe(self, listener: Listener) -> None:
        """After each action, the listener is given the actor, the action's name and the result."""
        self._listeners.append(listener)

    def _dispatch(self, actor: str, action: str, params: Json, ack: str | None = None) -> dict[str, Json]:
        with self._turn:
            move = {"actor": actor, "action": action, "params": params, "ack": ack}
            try:
                result = move["result"] = self._handle(action, params)
            except Exception as error:
                _log.exception("The handler of %s failed.", action)
                move["error"] = f"{type(error).__name__}: {error}"
                result = {"ok": False, "code": "FAILED", "error": move["error"]}
            self._report(move)
            for listener in self._listeners:
                listener(actor, action, result)
            return result

    def _handle(self, action: str, params: Json) -> dict[str, Json]:
        if action not in self._checks:
            return {"ok": False, "code": "UNKNOWN_ACTION", "error": f"There is no action named {action}."}
        if violations := self._checks[action].violations(params):
            return {"ok": False, "code": "INVALID_INPUT", "error": f"Invalid input: {violations[0]}"}
        arguments = {}
        for name, schema in self._manifest.actions[action].params.items():
            value = params[name] if name in params else copy_value(schema["default"])
            # JSON Schema counts 3.0 as an integer, and a Python index does not.
            arguments[name] = (
                int(value) if schema.get("type") == "integer" and isinstance(value, float) else value
            )
        returned = _plain(self._handlers[action](**arguments))
        if isinstance(returned, dict):
            return {"ok": True} | returned
        return {"ok": True} if returned is None else {"ok": True, "value": returned}

    def _report(self, move: dict[str, Json]) -> None:
        if send := self._send:
            report = _plain(move | {"state": self._state()})
            # The connection may close under a handler that is still running.
            with suppress(RuntimeError):
                send(report)


def _plain(value: Any) -> Json:
    return to_jsonable_python(value, inf_nan_mode="null", fallback=str)

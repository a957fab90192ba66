"""The inspector for code that is not asynchronous."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from inspector.core.inspector import Inspector
from inspector.model.diagnostics import Diagnostic
from inspector.model.settings import Settings
from inspector.model.tools import Tool
from inspector.model.values import Json

P = ParamSpec("P")
T = TypeVar("T")


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """A thread of its own keeps the page recorded between calls, and leaves the caller's loop alone."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="webmcp-inspector", daemon=True).start()
    return loop


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, _loop_of(os.getpid()))


def block_on(work: Coroutine[Any, Any, T]) -> T:
    future = start(work)
    try:
        return future.result()
    finally:
        # Ctrl-C or a test's time limit stops the work too.
        future.cancel()


def _on_the_loop(work: Callable[[], T]) -> T:
    """A recording's database belongs to the thread that made it."""

    async def call() -> T:
        return work()

    return block_on(call())


def _blocking(
    method: Callable[Concatenate[Inspector, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["SyncInspector", P], T]:
    @wraps(method)
    def block(self: "SyncInspector", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return block_on(method(self._inspector, *args, **kwargs))

    return block


def _forwarded(
    method: Callable[Concatenate[Inspector, P], T],
) -> Callable[Concatenate["SyncInspector", P], T]:
    @wraps(method)
    def forward(self: "SyncInspector", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return _on_the_loop(lambda: method(self._inspector, *args, **kwargs))

    return forward


class SyncInspector:
    """Does what `Inspector` does, without `await`. Use it with `with`."""

    def __init__(
        self,
        target: str | Path,
        settings: Settings | None = None,
        *,
        record: str | Path | None = None,
        **overrides: Any,
    ) -> None:
        self._inspector = _on_the_loop(lambda: Inspector(target, settings, record=record, **overrides))

    def __enter__(self) -> Self:
        block_on(self._inspector.__aenter__())
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    open = _blocking(Inspector.open)
    reconnect = _blocking(Inspector.reconnect)
    close = _blocking(Inspector.close)
    list_tools = _blocking(Inspector.list_tools)
    refresh = _blocking(Inspector.refresh)
    call = _blocking(Inspector.call)
    start_call = _blocking(Inspector.start_call)
    check_arguments = _blocking(Inspector.check_arguments)
    wait = _blocking(Inspector.wait)
    cancel = _blocking(Inspector.cancel)
    submit = _blocking(Inspector.submit)
    perform = _blocking(Inspector.perform)
    click = _blocking(Inspector.click)
    fill = _blocking(Inspector.fill)
    select = _blocking(Inspector.select)
    check = _blocking(Inspector.check)
    press = _blocking(Inspector.press)
    goto = _blocking(Inspector.goto)
    reload = _blocking(Inspector.reload)
    answer_dialog = _blocking(Inspector.answer_dialog)
    set_network = _blocking(Inspector.set_network)
    add_network_rule = _blocking(Inspector.add_network_rule)
    save_login = _blocking(Inspector.save_login)
    parity = _blocking(Inspector.parity)
    bind = _blocking(Inspector.bind)
    with_bindings = _blocking(Inspector.with_bindings)
    wait_until_finished = _blocking(Inspector.wait_until_finished)
    report = _forwarded(Inspector.report)
    read = _forwarded(Inspector.read)
    real_result = _forwarded(Inspector.real_result)
    mute = _forwarded(Inspector.mute)
    redact = _forwarded(Inspector.redact)

    @property
    def url(self) -> str:
        return self._inspector.url

    @property
    def fault(self) -> str | None:
        return self._inspector.fault

    @property
    def state(self) -> dict[str, Json]:
        return _on_the_loop(lambda: self._inspector.state)

    @property
    def tools(self) -> list[Tool]:
        return _on_the_loop(lambda: self._inspector.tools)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return _on_the_loop(lambda: self._inspector.diagnostics)

    def save_recording(self, path: str | Path) -> None:
        """Writes a copy of what has been recorded so far, which `Recording.open` reads."""
        inspector = self._inspector
        _on_the_loop(
            lambda: inspector.recording.save(Path(path), {} if inspector.settings.pictures else None)
        )

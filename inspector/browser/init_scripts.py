"""The scripts that go into every document before its own."""

import json
from datetime import UTC, datetime
from functools import cache
from importlib import resources
from uuid import uuid4

from inspector.model.errors import InputError, SetupError
from inspector.model.roots import PAGE_ROOTS
from inspector.model.settings import Settings

GATE = "globalThis[Symbol.for('webmcp-inspector.gate')]"


@cache
def _adapter_bundle() -> str:
    bundle = resources.files(__package__) / "dist/adapter.js"
    if not bundle.is_file():
        raise SetupError("The page adapter has not been built. Run `make setup` in the checkout.")
    return bundle.read_text(encoding="utf-8")


@cache
def script_named(name: str) -> str:
    return (resources.files(__package__) / f"{name}.js").read_text(encoding="utf-8")


def state_script(expression: str) -> str:
    # Written into the script rather than evaluated, so that a content security policy does not stop it.
    return f"globalThis[Symbol.for('webmcp-inspector.state')] = () => (\n{expression.strip().rstrip(';')}\n);"


class Scripts:
    def __init__(self, settings: Settings, *, legacy_alias: bool = True, patient: bool = True) -> None:
        self.session = uuid4().hex
        clock = _epoch_ms(settings.clock)
        self._config = {
            "session": self.session,
            "settle": settings.settle,
            "patient": patient,
            "clock": clock,
            "seed": settings.seed,
            "legacyAlias": legacy_alias,
            "roots": PAGE_ROOTS,
        }
        self._state = [state_script(settings.state)] if settings.state else []

    def sources(self, *, late: bool) -> list[str]:
        config = json.dumps({**self._config, "late": late})
        start = f"() => (ADAPTER_CONFIG => {{{_adapter_bundle()}}})({config})"
        adapter = f"({start})()" if late else f"({script_named('first_document')})({start})"
        # Named, so that its frames can be told from the page's in a stack.
        return [*self._state, f"{script_named('socket_gate')}\n{adapter};\n//# sourceURL=webmcp-inspector"]


def _epoch_ms(clock: str | None) -> float | None:
    if clock is None:
        return None
    try:
        moment = datetime.fromisoformat(clock.strip().upper())
    except ValueError:
        raise InputError(f"The clock {clock!r} is not an ISO date, such as 2026-01-05T09:30:00Z.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000

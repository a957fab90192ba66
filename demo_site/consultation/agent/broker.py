"""The only way from an agent to the shop's data."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import NoReturn

from pydantic import ValidationError

from demo_site.consultation.agent.capabilities import CAPABILITIES, Capability, Result, Shop

MAX_USES = 100


class DeniedError(Exception):
    pass


@dataclass(frozen=True)
class Use:
    capability: str
    arguments: str
    denied: str | None = None


class Broker:
    """Authorizes the uses that go into one reply, and notes each in `log`, allowed or not."""

    def __init__(self, shop: Shop, granted: Collection[str], log: list[Use]) -> None:
        self.granted = granted
        self._shop = shop
        self._log = log
        self._left = MAX_USES

    def use(self, request: Capability[Result]) -> Result:
        name, arguments = request.name, request.model_dump_json()
        self._authorize(name, arguments)
        try:
            result = request.run(self._shop)
        except KeyError:
            self._deny(name, arguments, "There is no such product.")
        self._left -= 1
        self._log.append(Use(name, arguments))
        return result

    def use_by_name(self, name: str, arguments: str) -> object:
        self._authorize(name, arguments)
        try:
            request = CAPABILITIES[name].model_validate_json(arguments or "{}")
        except ValidationError:
            self._deny(name, arguments, "The arguments do not fit the schema.")
        return self.use(request)

    def _authorize(self, name: str, arguments: str) -> None:
        if name not in self.granted:
            self._deny(name, arguments, "This capability is not granted.")
        if not self._left:
            self._deny(name, arguments, f"One reply may make at most {MAX_USES} uses.")

    def _deny(self, name: str, arguments: str, reason: str) -> NoReturn:
        # Escaped, since a model may send characters that a database refuses.
        self._log.append(Use(json.dumps(name[:80])[1:-1], json.dumps(arguments[:500]), reason))
        raise DeniedError(reason)

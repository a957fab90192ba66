"""What clients have asked of a server so far, for a person who watches it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime


@dataclass
class ClientActivity:
    """HTTP keeps no connection, so a client is only known to have been there at its last request."""

    on_change: Callable[[], None] = lambda: None
    # As the newest client names itself.
    client: str = ""
    last_heard: datetime | None = None
    calls: int = 0
    last_tool: str = ""

    def note(self, client: str, tool: str | None) -> None:
        self.client, self.last_heard = client, datetime.now()
        if tool is not None:
            self.calls, self.last_tool = self.calls + 1, tool
        self.on_change()

"""Keeps a page that logs errors in a loop from filling the recording with them."""

import time

from inspector.model.events import ConsoleError

MOST_ERRORS_A_MINUTE = 1000


class ConsoleLimit:
    def __init__(self) -> None:
        self._count = 0
        self._minute_ends = 0.0

    def admit(self, error: ConsoleError) -> ConsoleError | None:
        """Returns the error, then one marker of the cut, then nothing for the rest of the minute."""
        if (now := time.monotonic()) >= self._minute_ends:
            self._count, self._minute_ends = 0, now + 60
        self._count += 1
        if self._count == MOST_ERRORS_A_MINUTE + 1:
            return ConsoleError(text=f"[cut: more than {MOST_ERRORS_A_MINUTE:,} errors in a minute]")
        return error if self._count <= MOST_ERRORS_A_MINUTE else None

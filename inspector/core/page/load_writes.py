"""Decides which writes belong to a page's loading, and so pass a rule for writes.

Until somebody acts, all that a load sends is the page's own. After that, storage or the address may carry
a step's write into the next load, so a load may only repeat, byte for byte, what an untouched one sent.
"""

import time
from collections import Counter
from typing import TypeAlias

from inspector.browser.outgoing import Outgoing
from inspector.core.watch.step_attribution import OpenStep
from inspector.model.calls import SOCKET_METHOD

# A load is not held open for lazy scripts, nor for the rounds of a socket's greeting.
_GRACE_SECONDS = 2

_Fingerprint: TypeAlias = tuple[str, str, int]


class LoadWrites:
    def __init__(self) -> None:
        self._has_acted = False
        # No earlier document can be sending its last words.
        self._is_first = False
        self._is_loading = False
        self._step: OpenStep | None = None
        self._deadline = float("inf")
        self._known: Counter[_Fingerprint] = Counter()
        self._sent: Counter[_Fingerprint] = Counter()

    def opening(self, *, is_clean: bool) -> None:
        self._has_acted &= not is_clean
        self._begin(None)
        self._is_first = True

    def document_arrived(self, step: OpenStep | None) -> None:
        # A page that sends itself on while it loads is still on its first load.
        self._is_first &= self._is_open
        self._begin(step)

    def step_closed(self, number: int) -> None:
        if self._step is not None and self._step.number == number:
            self._deadline = time.monotonic() + _GRACE_SECONDS

    def end(self) -> None:
        self._is_loading = self._is_first = False

    def somebody_acts(self) -> None:
        self._has_acted = True
        self.end()

    async def includes(self, outgoing: Outgoing) -> bool:
        # Asked first, since the news of a new document may be behind its first request.
        is_live = self._is_first or await outgoing.has_live_sender()
        if not self._is_open:
            return False
        fingerprint = _fingerprint_of(outgoing)
        is_own = is_live and not self._has_acted
        if fingerprint is None:
            return is_own
        self._sent[fingerprint] += 1
        if is_own:
            self._known[fingerprint] = max(self._known[fingerprint], self._sent[fingerprint])
        return self._sent[fingerprint] <= self._known[fingerprint]

    @property
    def _is_open(self) -> bool:
        return self._is_loading and time.monotonic() < self._deadline

    def _begin(self, step: OpenStep | None) -> None:
        self._is_loading, self._step, self._deadline = True, step, float("inf")
        self._sent.clear()


def _fingerprint_of(outgoing: Outgoing) -> _Fingerprint | None:
    method, url = outgoing.request.method, outgoing.request.url
    # A socket's query has left already, with its handshake.
    address = url.partition("?")[0] if method == SOCKET_METHOD else url
    return None if outgoing.content is None else (method, address, hash(outgoing.content))

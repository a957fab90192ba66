"""Marks work that an agent asked for, however many inspectors it opens.

Inside `confined()`, a page that is opened stays on its origin and has its dialogs dismissed, no person's
step answers a call that waits, and secrets read as redacted, so that no expectation can guess at one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_confined = ContextVar("confined", default=False)


@contextmanager
def confined() -> Iterator[None]:
    token = _confined.set(True)
    try:
        yield
    finally:
        _confined.reset(token)


def is_confined() -> bool:
    return _confined.get()

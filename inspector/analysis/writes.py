"""Tells a request that may write from one that is known only to read."""

from collections.abc import Sequence

from inspector.model.calls import Request

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def is_write(request: Request, queries: Sequence[str] = ()) -> bool:
    """`queries` are globs over the addresses at which a POST only reads."""
    return request.method not in _SAFE_METHODS

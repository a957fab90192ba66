"""The roots of the state: the one table that says which exist, and what each holds."""

from typing import Literal, TypeAlias

from inspector.model.paths import Segment, Segments
from inspector.model.values import Json

RootKind: TypeAlias = Literal["store", "server", "storage", "url", "component", "frames", "screen", "style"]

# The most meaningful comes first: a store says what happened, and the screen only how it looks.
ROOTS: dict[str, RootKind] = {
    "app": "store",
    "server": "server",
    "redux": "store",
    "pinia": "store",
    "storage": "storage",
    "url": "url",
    "react": "component",
    "frames": "frames",
    "ui": "screen",
    "style": "style",
}
# The adapter reads each of these with bridge_js/adapter/roots/<name>.ts, in this order.
PAGE_ROOTS = {name: kind for name, kind in ROOTS.items() if kind not in ("server", "frames")}
_RANKS: dict[Segment, int] = {name: rank for rank, name in enumerate(ROOTS)}


def roots_of(*kinds: RootKind) -> list[str]:
    return [name for name, kind in ROOTS.items() if kind in kinds]


def root_rank(root: Segment) -> int:
    return _RANKS.get(root, len(ROOTS))


def within_frame(segments: Segments) -> Segments:
    """Returns a path as its own frame knows it, without `frames` and the frame's name."""
    return segments[2:] if len(segments) > 2 and segments[0] == "frames" else segments


def kind_of(segments: Segments) -> RootKind | None:
    """Returns the kind of root that a path lies under, in the page or in a frame."""
    return ROOTS.get(str(within_frame(segments)[0])) if segments else None


def without_style(value: Json, at: Segments = ()) -> Json:
    """Returns the state, or its part at a path, less the `style` of the page and of its frames."""
    holds_roots = not at or (at[0] == "frames" and len(at) <= 2)
    if not (holds_roots and isinstance(value, dict)):
        return value
    return {key: without_style(v, (*at, key)) for key, v in value.items() if kind_of((*at, key)) != "style"}

"""Suggests what to expect of the page after a step: what that step changed, without the noise."""

from collections.abc import Iterator
from itertools import groupby

from inspector.analysis.net_changes import net_changes
from inspector.analysis.parity import parity_problem
from inspector.analysis.random_ids import has_digit
from inspector.exports.scenario.value_references import ValueReferences
from inspector.model.changes import Change
from inspector.model.paths import PathPatterns, Segments, format_path, last_key, map_leaves, value_at
from inspector.model.roots import root_rank, without_style
from inspector.model.values import MISSING, REDACTED, Json, same_value
from inspector.recording.snapshot import Snapshot
from inspector.replay.recorded_actions import VIEW_ROOTS

_MOST_STATE_PATHS = 12
_MOST_SCREEN_PATHS = 4
_MOST_TOOLS = 3


class ExpectationSuggester:
    def __init__(self, references: ValueReferences, end: Snapshot, mute: list[str]) -> None:
        """`end` is the page as the recording left it, by when it is known what the page changes by itself."""
        self._references = references
        self._muted = PathPatterns.of(mute)
        self._end = end

    def state(self, changes: list[Change], page: Snapshot, too_late: set[Segments]) -> dict[str, Json]:
        """`too_late` is what the page changed so long after the step that no scenario would wait for it."""
        ordered = sorted(
            net_changes([[change] for change in changes]), key=lambda c: root_rank(c.segments[0])
        )
        by_root = {
            root: dict(
                expected
                for change in group
                if change.segments not in too_late
                for expected in self._of_change(change, page.state)
            )
            for root, group in groupby(ordered, lambda change: change.segments[0])
        }
        state = [pair for root, paths in by_root.items() if root not in VIEW_ROOTS for pair in paths.items()]
        screen = list(next(filter(None, map(by_root.get, VIEW_ROOTS)), {}).items())
        # Where bindings hold the screen to the state, the state is enough.
        bound = bool(state) and self.parity(page)
        return dict(state[:_MOST_STATE_PATHS] + ([] if bound else screen[:_MOST_SCREEN_PATHS]))

    def tools(self, before: set[str], after: set[str], used: set[str]) -> dict[str, list[str]]:
        """Names the tools that came and went, and first those that the scenario goes on to call."""
        sides = {"present": after - before, "absent": before - after}
        steady = {
            side: sorted(
                (n for n in names if not self._references.varies(n)), key=lambda n: (n not in used, n)
            )
            for side, names in sides.items()
        }
        return {side: names[:_MOST_TOOLS] for side, names in steady.items() if names}

    def parity(self, page: Snapshot) -> bool:
        return parity_problem(page.parity) is None

    def _of_change(self, change: Change, state: Json) -> Iterator[tuple[str, Json]]:
        segments = change.segments
        if self._is_noise(segments, change.after):
            return
        parent = value_at(state, segments[:-1])
        path = self._path(segments)
        if change.resizes and len(segments) > 1 and (isinstance(parent, list) or path is None):
            if isinstance(parent, dict | list) and (parent_path := self._path(segments[:-1])) is not None:
                yield parent_path, {"$length": len(parent)}
            if change.removed:
                return
        if path is None or not same_value(value_at(state, segments), change.after):
            return
        if change.removed:
            if segments[0] not in VIEW_ROOTS:
                yield path, {"$absent": True}
        elif change.after == REDACTED:
            if change.before != REDACTED:
                yield path, {"$ne": change.before} if change.before in ("", None) else {"$any": True}
        elif segments == ("url",):
            # The rest of it belongs to the target, which may be another next time.
            url = str(change.after)
            tail = url.partition("#")[2] or url.partition("?")[0].rpartition("/")[2]
            if tail and (spelled := self._references.exactly(tail)):
                yield path, {"$contains": spelled}
        else:
            # No expectation is made of the marker.
            steady = map_leaves(
                without_style(change.after, segments),
                lambda at, v: REDACTED if self._is_noise(at, v) else v,
                segments,
            )
            if (matcher := self._references.expected(steady, last_key(segments), 1)) is not MISSING:
                yield path, matcher

    def _is_noise(self, segments: Segments, value: Json) -> bool:
        # A short recording sees a counter tick only once or twice.
        by_itself = self._end.changes_by_itself(segments, suspected=has_digit(str(value)))
        return by_itself or self._muted.covers(segments)

    def _path(self, segments: Segments) -> str | None:
        """Writes the path, or returns None if it goes by a random key that no result gives."""
        spelled = [self._references.exactly(part) if isinstance(part, str) else part for part in segments]
        return None if None in spelled else format_path(tuple(part for part in spelled if part is not None))

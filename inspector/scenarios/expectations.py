"""Checks a step's expectations. Verdicts rest on real values, and messages on redacted ones."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from inspector.analysis.diff import diff
from inspector.analysis.step_effects import effects_of, muted_paths
from inspector.core.inspector import Inspector
from inspector.core.wait_until import next_commit
from inspector.model.errors import did_you_mean
from inspector.model.parity import ParityRow
from inspector.model.paths import Segments, format_path, leaves, plain_segments, select
from inspector.model.roots import ROOTS, roots_of
from inspector.model.steps import StepFilter
from inspector.model.text import counted, shorten, show_change, show_value
from inspector.model.values import MISSING, Json, same_value
from inspector.recording.redaction import Redactor
from inspector.scenarios import failure_messages
from inspector.scenarios.format import Expect, ExpectedChange, ExpectedTools
from inspector.scenarios.matchers import first_mismatch
from inspector.scenarios.references import Scope, as_text, shown_at, shown_by_path

# Some changes announce themselves to nobody, such as a server's.
_READ_AGAIN_SECONDS = 0.25
_MOST_LISTED = 5
_CUT_MARKS = ("[cut: nested too deep]", "[cut: too large]", "[cut: too long]")


class FailedExpectation(NamedTuple):
    # Its place within `expect`.
    at: Segments
    # Put off until the last try, because it searches the recording.
    explain: Callable[[], str]

    @property
    def is_final(self) -> bool:
        """What has changed stays changed, and what was stays so, however long one waits."""
        return (
            self.at[0] == "unchanged" or self.at == ("changes",) or self.at[::2][:2] == ("changes", "before")
        )


@dataclass
class StateBefore:
    real: dict[str, Json] = field(default_factory=dict)
    shown: dict[str, Json] = field(default_factory=dict)
    first_step: int = 1


class ExpectationChecker:
    def __init__(self, inspector: Inspector, scope: Scope) -> None:
        self._inspector = inspector
        self._scope = scope
        # Where in the scenario each step of the recording came from.
        self.origins: dict[int, str] = {}

    def remember(self) -> StateBefore:
        inspector = self._inspector
        return StateBefore(inspector.read("$"), inspector.state, inspector.recording.step_count + 1)

    async def check(
        self, expect: Expect, timeout: float, before: StateBefore | None = None
    ) -> FailedExpectation | None:
        """Retries what is expected of the page until the timeout. With a timeout of 0, looks once."""
        inspector, before = self._inspector, before or StateBefore()
        must_look = _rests_on_live_page(expect)
        if not must_look and next(self._failures(expect, before), None) is None:
            return None
        deadline, next_read = time.monotonic() + timeout, 0.0
        while True:
            last_try = time.monotonic() >= deadline
            if reads := last_try or time.monotonic() >= next_read:
                await (inspector.refresh() if expect.parity is None else inspector.parity())
                next_read = time.monotonic() + _READ_AGAIN_SECONDS
            failure = next(self._failures(expect, before), None)
            if failure is None and must_look and not reads:
                next_read = 0
            elif failure is None or last_try or failure.is_final:
                return failure
            else:
                await next_commit(inspector.recording, min(next_read, deadline))

    def compare(
        self,
        at: Segments,
        label: str,
        expected: Json,
        real: Json,
        shown: Callable[[], Json],
        path: str = "",
    ) -> Iterator[FailedExpectation]:
        """With `path`, the message also says what last touched the value."""
        if expected is MISSING:
            return
        place = first_mismatch(self._scope.resolve_expected(expected), real)
        if place is None:
            return

        def explain() -> str:
            redactor = self._inspector.recording.redactor
            hidden = _hidden_as_if_at(
                plain_segments(path or "result") or (), self._scope.show(expected), redactor
            )
            wanted = shown_at(hidden, place)
            found = shown_at(redactor.scrub(shown()), place)
            contrast = failure_messages.contrast(failure_messages.joined(label, place), wanted, found)
            return f"{contrast}\n{self._history(path, place)}".strip() if path else contrast

        yield FailedExpectation((*at, *place), explain)

    def _failures(self, expect: Expect, before: StateBefore) -> Iterator[FailedExpectation]:
        for index, path in enumerate(expect.unchanged):
            yield from self._unchanged(("unchanged", index), path, before)
        if expect.changes == []:
            yield from self._nothing_changed(before)
        for index, change in enumerate(expect.changes or []):
            wanted = ExpectedChange(path=change) if isinstance(change, str) else change
            yield from self._changed(("changes", index), wanted, before)
        for path, expected in expect.state.items():
            yield from self._state(("state", path), path, expected)
        if expect.tools:
            yield from self._tools(expect.tools)
        if expect.parity is not None:
            yield from self._parity(agrees=expect.parity)

    def _state(self, at: Segments, written: str, expected: Json) -> Iterator[FailedExpectation]:
        path, name = self._path(written)
        real = self._inspector.read(path)
        return self.compare(at, name, expected, real, lambda: self._shown(path), path)

    def _unchanged(self, at: Segments, written: str, before: StateBefore) -> Iterator[FailedExpectation]:
        path, name = self._path(written)
        was, now = select(before.real, path), self._inspector.read(path)
        if was is MISSING and now is MISSING:
            yield FailedExpectation(
                at, lambda: f"{name}: there is no such value to stay unchanged\n{self._history(path)}"
            )
        elif not same_value(was, now):
            yield FailedExpectation(at, lambda: self._explain_change(path, name, before))
        elif _cut_places(now):
            yield FailedExpectation(at, lambda: _no_verdict(name, name))

    def _explain_change(self, path: str, name: str, before: StateBefore) -> str:
        was = self._inspector.recording.redactor.scrub(shown_by_path(before.shown, path))
        changes = diff({"x": was}, {"x": self._shown(path)})
        listed = [
            f"  {failure_messages.joined(name, c.segments[1:])}  {show_change(c)}"
            for c in changes[:_MOST_LISTED]
        ]
        return "\n".join([f"{name}: expected no change, but it changed", *listed])

    def _changed(
        self, at: Segments, wanted: ExpectedChange, before: StateBefore
    ) -> Iterator[FailedExpectation]:
        path, name = self._path(wanted.path)
        was = select(before.real, path)
        if same_value(was, self._inspector.read(path)):
            yield FailedExpectation(
                at,
                lambda: (
                    f"{name}: expected a change, but it is still {show_value(self._shown(path))}\n"
                    + self._history(path)
                ),
            )
        yield from self.compare(
            (*at, "before"),
            f"before the step, {name}",
            wanted.before,
            was,
            lambda: shown_by_path(before.shown, path),
            path,
        )
        yield from self._state((*at, "after"), wanted.path, wanted.after)

    def _nothing_changed(self, before: StateBefore) -> Iterator[FailedExpectation]:
        recording, muted = self._inspector.recording, muted_paths(self._inspector.recording)
        caused = [step.number for step in recording.steps(before.first_step) if step.actor != "page"]
        events = [event for number in caused for event in recording.events_of(number)]
        if changes := effects_of(events, muted).changes:
            listed = "".join(f"\n  {change.path}  {show_change(change)}" for change in changes[:_MOST_LISTED])
            yield FailedExpectation(
                ("changes",), lambda: f"expected no changes, got {len(changes):,}{listed}"
            )
        watched = {root: value for root, value in before.real.items() if ROOTS.get(root) != "component"}
        if places := [place for place in _cut_places(watched) if not muted.covers(place)]:
            message = f"{_no_verdict('changes', format_path(places[0][:2]))}. `mute` can leave it out"
            yield FailedExpectation(("changes",), message.strip)

    def _tools(self, wanted: ExpectedTools) -> Iterator[FailedExpectation]:
        offered = sorted({tool.name for tool in self._inspector.tools})
        for side, names in (("present", wanted.present), ("absent", wanted.absent)):
            for index, name in enumerate(map(self._scope.resolve_text, names)):
                if (name in offered) != (side == "present"):
                    problem = "is not on offer" if side == "present" else "is still on offer"
                    hint = did_you_mean(name, offered) if side == "present" else ""
                    listed = shorten(", ".join(offered), 600) or "none"
                    message = f"tools: {name} {problem}.{hint}\nThe page offers: {listed}"
                    yield FailedExpectation(("tools", side, index), message.strip)

    def _parity(self, *, agrees: bool) -> Iterator[FailedExpectation]:
        rows = self._inspector.recording.latest.parity
        on_screen = [row for row in rows if row.verdict != "absent"]
        wrong = [row for row in on_screen if row.verdict == "mismatch"]
        unknown = [row for row in on_screen if row.verdict == "unknown"]
        if not on_screen:
            absent = ", ".join(row.binding.selector for row in rows[:_MOST_LISTED])
            cause = f"no bound element is on screen ({absent})" if rows else _NO_BINDING
            yield FailedExpectation(("parity",), lambda: f"parity: there is no verdict, because {cause}")
        elif agrees and (wrong or unknown):
            yield FailedExpectation(("parity",), lambda: self._explain_parity(wrong or unknown))
        elif not agrees and not wrong:
            compared = counted(len(on_screen), "bound element")
            yield FailedExpectation(
                ("parity",), lambda: f"parity: expected a mismatch, but found none in {compared}"
            )

    def _explain_parity(self, rows: list[ParityRow]) -> str:
        recording = self._inspector.recording
        lines = [
            f"parity: {row.binding.selector} shows {show_value(row.rendered)}, "
            f"but {row.binding.path} is {show_value(row.value)}"
            if row.verdict == "mismatch"
            else f"parity: {row.binding.selector} cannot be compared with {row.binding.path}: {row.reason}"
            for row in rows[:_MOST_LISTED]
        ]
        lines.append(self._history(rows[0].binding.path))
        if rows[0].verdict == "mismatch" and (
            began := recording.find_steps(StepFilter(only_mismatches=True))
        ):
            lines.append(
                f"The screen fell behind at {failure_messages.culprit(recording, began[-1], self.origins)}."
            )
        return "\n".join(filter(None, lines))

    def _path(self, written: str) -> tuple[str, str]:
        """Returns the path to read, and the one to show."""
        return self._scope.resolve_text(written), as_text(self._scope.show(written))

    def _shown(self, path: str) -> Json:
        return shown_by_path(self._inspector.recording.latest.state, path)

    def _history(self, path: str, below: Segments = ()) -> str:
        return failure_messages.last_touch(self._inspector.recording, path, below, self.origins)


_NO_BINDING = "nothing is bound. Add a `parity:` map of selectors to paths, or data-state attributes"


def _cut_places(value: Json) -> list[Segments]:
    """What lies past a cut may have changed unseen."""
    return [place for place, leaf in leaves(value) if isinstance(leaf, str) and leaf.endswith(_CUT_MARKS)]


def _no_verdict(label: str, path: str) -> str:
    return f"{label}: there is no verdict, because a part of {path} is cut at a limit"


def _hidden_as_if_at(segments: Segments, expected: Json, redactor: Redactor) -> Json:
    """What is expected at a secret path is secret. A spare redactor judges: ours would learn matchers."""
    state: Json = reduce(lambda inner, key: {key: inner}, reversed(segments), expected)
    return redactor.scrub(shown_at(Redactor(redactor.paths).redact_state(state), segments))


def _rests_on_live_page(expect: Expect) -> bool:
    """An observer can miss a change to the screen, and cannot vouch that nothing happened."""
    if expect.parity is not None or expect.unchanged or expect.changes is not None:
        return True
    on_screen = (*roots_of("screen", "frames"), "*")
    return any("${" in path or path.lstrip("$.[\"' ").startswith(on_screen) for path in expect.state)

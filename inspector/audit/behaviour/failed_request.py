"""What a tool claims, and what it leaves on the page, when its request fails."""

import re
from collections.abc import Iterator

from inspector.analysis.writes import is_write
from inspector.audit.behaviour.effect import Placed, holds, without_ids
from inspector.audit.behaviour.evidence import Evidence, likeness, varied
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, change_lines
from inspector.audit.rules import Tier
from inspector.audit.words import sounds_like_telemetry, sounds_negative
from inspector.model import events
from inspector.model.calls import SOCKET_METHOD, Request
from inspector.model.urls import origin_of, url_parts

_ABOUT = "its request"


def check_failed_requests(evidence: Evidence) -> Iterator[Finding]:
    for calls in evidence.calls.values():
        for seen in varied(each for each in calls if not each.violations and _failures(each, evidence)):
            if seen.certain and seen.outcome in ("completed", "rejected", "failed"):
                yield from filter(None, [_Failure(seen, evidence).verdict()])


def _failures(seen: Observation, evidence: Evidence) -> list[Request]:
    """Returns its writes, or else its reads, if all of them failed."""
    if not any(each.failed for each in seen.requests):
        return []
    ambient = {place[1] for place in evidence.ambient if place[0] == "write"}
    # A socket has no status to look at, so its tool is not judged by one.
    own = [r for r in seen.requests if r.url.partition("?")[0] not in ambient and r.method != SOCKET_METHOD]
    writes = [each for each in own if is_write(each, seen.queries)]
    # Deleting what is gone, or creating what is there, leaves things as they were wanted.
    wanted = any(r.status == 409 or (r.method, r.status) == ("DELETE", 404) for r in writes)
    awaited = _answered_first(seen)
    requests = writes or [each for each in own if each in awaited]
    return requests if not wanted and all(each.failed for each in requests) else []


def _answered_first(seen: Observation) -> list[Request]:
    ended = seen.happened.index(seen.ended) if seen.ended else 0
    return [each.request for each in seen.happened[:ended] if isinstance(each, events.RequestMade)]


class _Failure:
    def __init__(self, seen: Observation, evidence: Evidence) -> None:
        self._seen, self._evidence = seen, evidence
        self._failed = _failures(seen, evidence)
        self._writes = is_write(self._failed[0], seen.queries)
        alike = [each for each in evidence.calls[seen.name] if each.key == seen.key and each.ok]
        served = [each for each in alike if each.requests and not any(r.failed for r in each.requests)]
        # The same call with a server that agreed, or with a rule that agreed in its place.
        self._control = min(served, key=lambda each: each.route != seen.route, default=None)

    def verdict(self) -> Finding | None:
        if not self._writes:
            return self._hidden_read()
        return self._hidden_write() if self._sounds_successful() else self._kept_change()

    def _sounds_successful(self) -> bool:
        seen, control = self._seen, self._control
        told = str(seen.result)
        passes_it_on = any(str(each.status) in told for each in self._failed if each.status)
        if not seen.ok or seen.answer.denies or passes_it_on:
            return False
        if control is None:
            return seen.answer.affirms or (self._is_real and self._is_short_and_bland())
        return likeness(seen, control) != "different"

    def _hidden_write(self) -> Finding | None:
        seen, control, evidence = self._seen, self._control, self._evidence
        effect = evidence.effect_of(seen)
        # What is also stored in the browser has been done, and may be sent later.
        if "storage" in effect.kinds or seen.read_only or not self._is_its_work():
            return None
        is_real = control is not None and not any(each.stubbed for each in control.requests)
        # An app that cannot read a stand-in's answer fails alike both times.
        is_sure = seen.answer.affirms or is_real or bool(control and self._optimistic())
        if not is_sure and not self._is_short_and_bland():
            return None
        was_awaited = any(each in _answered_first(seen) for each in self._failed)
        # A tool that has done its work on the page may only have failed to say so to its makers.
        is_aside = effect.values and all(
            sounds_like_telemetry(url_parts(each.url).path) for each in self._failed
        )
        tier: Tier = (
            "bug" if is_sure and ((was_awaited and not is_aside) or self._page_reads_there()) else "suspect"
        )
        return self._finding(
            "false-success", f"It answers as if it had worked, although {self._cause}.", tier
        )

    @property
    def _is_real(self) -> bool:
        return not any(each.stubbed for each in self._failed)

    def _is_short_and_bland(self) -> bool:
        """With no success to compare, this is all that makes an answer worth a look."""
        answer = self._seen.answer
        return answer.value is not None and not answer.carries_data and not sounds_negative(str(answer.value))

    def _is_its_work(self) -> bool:
        """A request to a third party is taken for analytics, unless the tool waits for it."""
        home = url_parts(str(self._seen.before.get("url", ""))).hostname
        awaited = _answered_first(self._seen)
        return any(each in awaited or url_parts(each.url).hostname == home for each in self._failed)

    def _page_reads_there(self) -> bool:
        reads = {
            _collection(request.url)
            for each in self._evidence.observations
            for request in each.requests
            if not is_write(request, each.queries)
        }
        return any(_collection(each.url) in reads for each in self._failed)

    def _optimistic(self) -> list[Placed]:
        """Returns what it shows or holds just as it does after a success, that is the call's own doing."""
        seen, control, evidence = self._seen, self._control, self._evidence
        if control is None or control.route != seen.route:
            return []
        ours, theirs = evidence.effect_of(seen), evidence.effect_of(control)
        # A field keeps what was typed into it, so that the person can try again.
        typed = {each.place for each in ours.lost if each.value == ""}
        given = [value for value in seen.given.values() if isinstance(value, str) and len(value) > 2]
        gained, lost = (mine & its for mine, its in zip(ours.outline(), theirs.outline(), strict=True))
        own = [each for each in gained if any(holds(each.value, without_ids(value)) for value in given)]
        own = [each for each in own if each.place not in typed and each.kind != "url"]
        if likeness(seen, control) == "different" and not own and ours.outline() == theirs.outline():
            own = [each for each in (*lost, *gained) if each.kind in ("screen", "store")]
        return own

    def _kept_change(self) -> Finding | None:
        seen, kept = self._seen, self._optimistic()
        if not seen.seen_whole or seen.waited or not any(each.kind == "screen" for each in kept):
            return None
        # A row that is marked as not sent tells the truth.
        assert self._control is not None
        ours, theirs = (self._evidence.effect_of(each).outline()[0] for each in (seen, self._control))
        rows = {each.place[:-1] for each in kept if len(each.place) > 2}
        is_marked = any(each.place[: len(row)] == row for each in ours - theirs for row in rows)
        message = f"It reports that it failed, as {self._cause}, but the screen goes on showing the change."
        return self._finding("changed-despite-error", message, "suspect" if is_marked else "bug")

    def _hidden_read(self) -> Finding | None:
        seen, control = self._seen, self._control
        if not seen.ok or self._evidence.effect_of(seen).kinds - {"screen", "component", "store", "style"}:
            return None
        is_empty = seen.answer.has_empty_list and not seen.answer.denies
        if control is not None:
            emptied = likeness(seen, control) == "emptier" or seen.result == []
            is_hidden = is_empty and emptied and not control.answer.has_empty_list
        else:
            # What is not found under a made-up name is rightly empty.
            is_down = not seen.args or any(each.status != 404 for each in self._failed)
            home = origin_of(str(seen.before.get("url", "")))
            is_hidden = (
                is_empty and seen.answer.is_empty and is_down and origin_of(self._failed[0].url) == home
            )
        if not is_hidden:
            return None
        message = f"It answers that there is nothing, when in fact {self._cause}."
        return self._finding(
            "false-success", message, "bug" if control or not self._failed[0].stubbed else "suspect"
        )

    @property
    def _cause(self) -> str:
        request = self._failed[0]
        sent = f"{request.method} {url_parts(request.url).path}"
        return f"{sent} got {request.status}" if request.status else f"{sent} was cut off"

    def _finding(self, rule: str, message: str, tier: Tier) -> Finding:
        seen, control = self._seen, self._control
        sides = [
            each.side(*map(str, each.requests[:2]), *change_lines(self._evidence.effect_of(each).changes[:3]))
            for each in filter(None, (control, seen))
        ]
        return seen.finding(
            rule,
            message,
            map(str, self._failed),
            compared=sides,
            about=_ABOUT,
            rests_on=filter(None, [control]),
            tier=tier,
            severity="error" if tier == "bug" or (self._writes and self._is_real) else "warning",
        )


def _collection(url: str) -> str:
    return re.sub(r"/[^/]*\d[^/]*(/.*)?$", "", url_parts(url).path).rstrip("/")

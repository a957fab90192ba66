"""Whether the page is still whole after a load, a call or a gesture."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.audit.behaviour.answers import GARBAGE
from inspector.audit.behaviour.effect import texts_on, without_ids
from inspector.audit.behaviour.evidence import Evidence, was_offered
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, place_in
from inspector.model import events
from inspector.model.calls import PageError
from inspector.model.paths import format_path
from inspector.model.text import shorten, show_value
from inspector.model.tools import SourceLocation
from inspector.model.values import Json

_LONGEST_MESSAGE = 300


class Harm(NamedTuple):
    rule: str
    # It completes a sentence that begins with "Afterwards".
    clause: str
    evidence: list[str]
    about: str = ""
    error: PageError | None = None

    @property
    def source(self) -> SourceLocation | None:
        return place_in(self.error.stack) if self.error else None


def harm_of(seen: Observation, evidence: Evidence) -> Harm | None:
    """Returns the worst that a person would notice."""
    errors = _unexplained_errors(seen)
    stack = [line.strip() for each in errors[:1] for line in (each.stack or each.message).split("\n")[:3]]
    before, after = texts_on(seen.before), texts_on(seen.after)
    stays = seen.outcome != "crashed" and not seen.navigated and not seen.unfinished
    emptied = bool(before) and (not after if not errors else len(after) * 5 <= len(before) > 2)
    if stays and emptied and (errors or len(before) > 4):
        said = f" throws {shorten(errors[0].message, 120)} and" if errors else ""
        return Harm("page-breaks", f"the page{said} goes blank", stack, error=next(iter(errors), None))
    if errors:
        clause = f"the page throws {shorten(errors[0].message, 160)}"
        return Harm("page-error", clause, stack, without_ids(errors[0].message)[:200], errors[0])
    for place, value in evidence.effect_of(seen).gained:
        if place[0] == "ui" and (word := _garbage_in(value, seen)):
            line = f"{format_path(place)}  {show_value(value)}"
            return Harm("garbage-on-screen", f"the screen shows “{word}”", [line], word)
    return None


def _garbage_in(text: Json, seen: Observation) -> str:
    found = isinstance(text, str) and len(text) < _LONGEST_MESSAGE and GARBAGE.search(text.replace("+", " "))
    is_garbage = found and not (found[0] in str(seen.args) or _is_prose(text, found[0]) or _is_code(text))
    return found[0] if found and is_garbage else ""


def _is_prose(text: str, word: str) -> bool:
    """An article or an error message may well speak of `undefined`."""
    quoted = re.search(rf"""['"`‘“]{re.escape(word)}['"`’”]""", text) and len(text.split()) > 6
    return bool(quoted) or "Cannot read prop" in text or (word == "undefined" and len(text.split()) > 20)


def _is_code(text: str) -> bool:
    return re.search(r"[=!]==? ?(undefined|NaN)|=>|\w\(.*\);", text) is not None


def _unexplained_errors(seen: Observation) -> list[PageError]:
    errors = seen.errors
    # A registration that the browser refused has a rule of its own.
    diagnosed = [
        each.diagnostic.message
        for each in seen.happened
        if isinstance(each, events.Diagnosed) and each.diagnostic.code == "registration-rejected"
    ]
    errors = [each for each in errors if not any(each.message in message for message in diagnosed)]
    # A throw of the tool itself is reported as the call's outcome.
    return [each for each in errors if not (seen.error and seen.error.split(": ")[-1] in each.message)]


def check_health(evidence: Evidence) -> Iterator[Finding]:
    for seen in evidence.observations:
        if seen.violations or not seen.certain or seen.is_interfered_with:
            continue
        harm = harm_of(seen, evidence)
        if seen.kind == "load":
            yield from _faulty_load(seen, harm)
        elif harm is not None and not (harm.rule == "garbage-on-screen" and _is_explained(seen, evidence)):
            yield _harmed_by(seen, harm)
        elif seen.kind == "call":
            yield from _garbled_answer(seen, evidence)
            yield from _dead_end(seen)


def _is_explained(seen: Observation, evidence: Evidence) -> bool:
    """A refusal may quote what it was not given, and a later step may redraw what broken input left."""
    return (seen.kind == "call" and evidence.refuses(seen)) or _follows_broken_input(seen)


def _follows_broken_input(seen: Observation) -> bool:
    earlier = seen.previous
    while earlier is not None and not (earlier.violations and earlier.ok):
        earlier = earlier.previous
    return earlier is not None


def _harmed_by(seen: Observation, harm: Harm) -> Finding:
    subject = {"call": "After it is called", "reload": "After a reload"}.get(seen.kind, f"After {seen.name}")
    culprit = seen
    while culprit.kind == "reload" and (last := culprit.last_action) and last.kind != "load":
        culprit = last
    subject = f"After {culprit.name} and a reload" if culprit is not seen else subject
    finding = seen.finding(harm.rule, f"{subject}, {harm.clause}.", harm.evidence, about=harm.about)
    finding.source = harm.source or finding.source
    finding.expect = {"page_errors": []} if harm.error else {}
    # A panel may have been closed over a map or a canvas.
    may_be_meant = harm.rule == "page-breaks" and harm.error is None and seen.tools_after
    return finding.as_suspect() if may_be_meant or _follows_broken_input(seen) else finding


def _faulty_load(seen: Observation, harm: Harm | None) -> Iterator[Finding]:
    if harm is None or seen.previous is not None or harm.rule == "page-breaks":
        return
    is_dead = harm.error is not None and not seen.tools_after
    ending = ", and is left with no tool." if is_dead else "."
    message = f"While it loads, {harm.clause}{ending}"
    finding = seen.finding(harm.rule, message, harm.evidence, about=harm.about)
    finding.source = harm.source
    if not is_dead:
        finding.severity, finding.tier = "warning", "suspect"
    yield finding


def _garbled_answer(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    if not seen.ok or _follows_broken_input(seen):
        return
    for at, text in seen.answer.parts.items():
        # A tool that returns nothing has that passed on as this word.
        if (word := _garbage_in(text, seen)) and (at or text != "undefined") and not evidence.refuses(seen):
            line = f"{format_path(('result', *at))}  {show_value(text)}"
            yield seen.finding("garbage-in-result", f"Its answer says “{word}”.", [line], about=word)
            return
    for place, value in seen.effect.gained[:500]:
        if place[0] in ("url", "storage") and (word := _garbage_in(value, seen)):
            message, line = f"It leaves “{word}” in {format_path(place[:3])}.", show_value(value)
            yield seen.finding("garbage-in-result", message, [line], severity="warning", tier="suspect")
            return


def _dead_end(seen: Observation) -> Iterator[Finding]:
    for event in seen.happened:
        if isinstance(event, events.Diagnosed) and event.diagnostic.code == "http-error" and seen.ok:
            message = "It leads to a page that the server does not have."
            is_fair = all(was_offered(seen, value) for value in seen.given.values())
            yield seen.finding(
                "page-breaks", message, [event.diagnostic.message], tier="bug" if is_fair else "suspect"
            )
            return
    if (
        seen.ok
        and seen.seen_whole
        and not seen.navigated
        and not seen.tools_after
        and seen.before.get("url") == seen.after.get("url")
        and not (seen.following and seen.following.kind == "load")
    ):
        yield seen.finding(
            "page-breaks", "It leaves the page with no tool at all.", severity="warning", tier="suspect"
        )

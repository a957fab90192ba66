"""Finds a call that is refused although the site's own answers say that it should work."""

from collections.abc import Iterator

from inspector.audit.behaviour.effect import holds, texts_on, without_ids
from inspector.audit.behaviour.evidence import Evidence, only_difference, varied
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding
from inspector.model.paths import last_key, leaves
from inspector.model.text import show_value


def check_refusals(evidence: Evidence) -> Iterator[Finding]:
    for name, calls in evidence.calls.items():
        worked = evidence.successes(name) or varied(
            each for each in calls if each.is_reading and each.answer.carries_data
        )
        fair = [
            each for each in calls if not each.violations and not each.is_interfered_with and each.certain
        ]
        refused = [
            each
            for each in fair
            if each.outcome in ("completed", "rejected", "failed") and evidence.refuses(each)
        ]
        for seen in refused[:100]:
            yield from _after_a_refusal(seen, worked)
            yield from _own_id(seen)
        yield from _empty_beside_rows(calls, evidence)


def _after_a_refusal(seen: Observation, worked: list[Observation]) -> Iterator[Finding]:
    """The same call worked from the same start, so what came between has left something behind."""
    control = next((each for each in worked if each.key == seen.key and each.route == seen.route), None)
    between = []
    earlier = seen.last_action
    while earlier is not None and earlier.kind == "call" and not earlier.moved_the_page:
        between.append(earlier)
        earlier = earlier.last_action
    culprits = [each for each in between if not each.ok or each.answer.denies]
    if (
        control
        and culprits
        and len(culprits) == len(between)
        and not seen.requests
        and seen.answer.echoes == control.answer.echoes
    ):
        culprit = culprits[-1]
        yield seen.finding(
            "changed-despite-error",
            f"Once {culprit.label} has been refused, a call that otherwise works is refused too.",
            compared=[control.side(), culprit.side(), seen.side()],
            about="later calls",
            rests_on=[control, culprit],
        )


def _own_id(seen: Observation) -> Iterator[Finding]:
    """An id that the step before has just handed out is refused, because another was stored."""
    maker = seen.last_action
    if (
        maker is None
        or maker.kind != "call"
        or not maker.ok
        or len(maker.effect.gained) <= len(maker.effect.lost)
    ):
        return
    for value in seen.given.values():
        handed = [
            place
            for place, leaf in leaves(maker.result)
            if leaf == value and not holds(str(maker.args), value)
        ]
        is_known = any(holds(each.value, value) for each in maker.effect.gained)
        if not handed or is_known or not isinstance(value, str | int) or isinstance(value, bool):
            continue
        # The step made a row with an id of just this form, so the value was meant to be that id.
        twins = [
            each
            for each in maker.effect.gained
            if each.place[-1] == last_key(handed[0])
            and without_ids(str(each.value)) == without_ids(str(value))
        ]
        if twins and isinstance(value, str):
            yield maker.finding(
                "false-success",
                f"It returns an id that it did not store, so {seen.name} refuses it.",
                [f"returned {show_value(value, 60)}", f"stored {show_value(twins[0].value, 60)}"],
                compared=[maker.side(), seen.side()],
                about="the id that it returns",
                rests_on=[seen],
            )
            return


def _empty_beside_rows(calls: list[Observation], evidence: Evidence) -> Iterator[Finding]:
    """Two calls leave the same screen, and only one of them answers with what is on it."""
    answered = varied(
        each for each in calls if each.ok and not each.violations and "screen" in each.effect.kinds
    )
    for seen in (each for each in answered if each.answer.has_empty_list and each.seen_whole):
        for control in answered:
            if (
                control.route != seen.route
                or control.answer.has_empty_list
                or not only_difference(seen, control)
            ):
                continue
            shown = set(texts_on(seen.after))
            told = [leaf for leaf in control.answer.own_values if leaf in shown]
            if len(told) > 1 and [t.casefold() for t in texts_on(control.after)] == [
                t.casefold() for t in texts_on(seen.after)
            ]:
                message = f"It answers with nothing, while the screen shows {show_value(told[0], 60)}."
                yield seen.finding(
                    "stale-answer",
                    message,
                    compared=[control.side(), seen.side()],
                    about=seen.name,
                    rests_on=[control],
                )
                return

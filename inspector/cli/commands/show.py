"""Print a recording, step by step. It needs no browser, and runs nothing."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from textwrap import indent

from inspector.analysis.chat_threads import Thread, threads_in
from inspector.analysis.step_effects import calls_in, effects_of, muted_paths, report_at
from inspector.analysis.step_remarks import Remark, badges_of_step, remarks_on, tool_remarks
from inspector.analysis.tool_results import unwrap
from inspector.cli import options
from inspector.cli.call_output import (
    badge_parts,
    outcome_style,
    print_effects,
    print_mismatches,
    print_remarks,
)
from inspector.cli.terminal import print_json, say
from inspector.model.calls import STEP_FIELDS, Call
from inspector.model.events import MessagePosted, Transition
from inspector.model.paths import PathPatterns
from inspector.model.steps import Step
from inspector.model.text import counted, show_value
from inspector.model.values import Json
from inspector.recording.reader import Recording

_ACTOR_STYLES = {"human": "blue", "agent": "magenta", "page": "dim"}
_MARGIN = " " * 15


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", type=Path, help="a .wmcp file")
    options.add_json_option(parser)


def run(args: Namespace) -> int:
    with Recording.open(args.recording) as recording:
        if args.json:
            print_json(_as_json(recording))
        else:
            _print_recording(recording)
    return 0


def _as_json(recording: Recording) -> Json:
    muted, last = muted_paths(recording), recording.latest
    transitions = []
    for step in recording.steps():
        effects = effects_of(recording.events_of(step.number), muted)
        if effects.changes or effects.actions:
            changes = [change.as_json() for change in effects.changes]
            summary = {"step": step.number, "actor": step.actor, "label": step.label, "status": step.status}
            transitions.append(summary | {"actions": effects.actions, "changes": changes})
    return recording.info.model_dump(mode="json", exclude={"settings", "seal"}) | {
        "steps": [_step_as_json(recording, step, muted) for step in recording.steps()],
        "calls": [call.model_dump(mode="json") for call in calls_in(recording)],
        "transitions": transitions,
        "threads": [_thread_as_json(thread, recording.step_count) for thread in threads_in(recording)],
        **last.model_dump(mode="json", include={"state", "parity", "diagnostics"}),
    }


def _step_as_json(recording: Recording, step: Step, muted: PathPatterns) -> Json:
    report = report_at(recording, step.number, muted)
    told = report.model_dump(mode="json", include={*STEP_FIELDS, "late_changes", "interim"})
    return step.model_dump(exclude={"last_event", "change_count"}) | told


def _thread_as_json(thread: Thread, last: int) -> Json:
    messages = [
        {"actor": each.actor, "text": each.text_at(last), "step": each.step, "action": each.action}
        for each in thread.messages
    ]
    return {"id": thread.id, "title": thread.title, "status": thread.status_at(last), "messages": messages}


def _print_recording(recording: Recording) -> None:
    info, muted, noise = recording.info, muted_paths(recording), 0
    say((info.target, "bold"), (f" · {info.started:%Y-%m-%d %H:%M} UTC · {info.browser}", "dim"))
    for step in recording.steps():
        noise += step.noise
        if not step.noise:
            _print_step(recording, step, muted)
    folded = f", {noise:,} of them noise and not shown" if noise else ""
    say(f"{counted(recording.step_count, 'step')} in {recording.duration:.1f} s{folded}.")
    if info.hidden_paths:
        say((f"Hidden: {', '.join(info.hidden_paths)}", "dim"))


def _print_step(recording: Recording, step: Step, muted: PathPatterns) -> None:
    report, badges = report_at(recording, step.number, muted), badges_of_step(step)
    call = report if isinstance(report, Call) else None
    status = f"  {step.status}" if call or step.status != "completed" else ""
    say(
        (f"{step.number:>5}  ", "dim"),
        (f"{step.actor:<6}", _ACTOR_STYLES[step.actor]),
        (step.label, "bold"),
        f" {show_value(call.args, 100)}" if call else "",
        (status, outcome_style(step.status, badges)),
        *badge_parts(badges, "  "),
    )
    happened = recording.events_of(step.number)
    refusals = [event.rejected for event in happened if isinstance(event, Transition)]
    for remark in filter(None, (*([call.error] if call else refusals), step.note)):
        say((indent(remark, _MARGIN), "yellow"))
    for event in happened:
        if isinstance(event, MessagePosted):
            say(_MARGIN, (f"{event.actor} says ", "bold"), show_value(event.text, 400))
    remarks = [Remark("result", show_value(unwrap(call.result)))] if call and call.result is not None else []
    remarks += remarks_on(report) + tool_remarks(report)
    print_remarks([each for each in remarks if not _is_label(each, step)], _MARGIN)
    # The first step's changes are the whole state.
    if step.number > 1:
        print_effects(report, _MARGIN)
    if step.mismatch:
        print_mismatches(recording.snapshot(step.number).parity, _MARGIN)


def _is_label(remark: Remark, step: Step) -> bool:
    """A step that is one message, one request or one change of tools has it as its label."""
    return step.label in (remark.text.removeprefix("error: "), f"{remark.label} {remark.text}")

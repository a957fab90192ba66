"""Exports for the WebMCP evals tool: a case for evals.json, and the tools as its schema.json."""

import json

from inspector.analysis.step_effects import calls_in
from inspector.model import events
from inspector.model.errors import InputError
from inspector.model.tools import Tool
from inspector.model.values import REDACTED, Json
from inspector.recording.reader import Recording
from inspector.scenarios.matchers import is_constraint

# Begins the note that tells what a model was asked.
PROMPT_NOTE = "Prompt: "
_NO_PROMPT = "Write here what a person would ask for."


def evals_file(recording: Recording, first: int = 1, last: int | None = None) -> str:
    """Writes one case that expects the successful calls. The format has no place for a person's steps."""
    steps = range(first, (last or recording.step_count) + 1)
    calls = [
        call for call in calls_in(recording) if call.step in steps and (call.ok or call.outcome == "waiting")
    ]
    if not calls:
        raise InputError("These steps hold no call that went through, so there is nothing to expect.")
    notes = (step.note for step in recording.steps(first) if step.number in steps)
    prompt = "\n".join(note.removeprefix(PROMPT_NOTE) for note in notes if note.startswith(PROMPT_NOTE))
    case = {
        "name": ", ".join(dict.fromkeys(call.tool for call in calls)),
        "messages": [{"role": "user", "type": "message", "content": prompt or _NO_PROMPT}],
        "expectedCall": [{"functionName": call.tool, "arguments": _matcher(call.args)} for call in calls],
    }
    return _written([case])


def _matcher(value: Json) -> Json:
    if isinstance(value, str) and REDACTED in value:
        return {"$any": True}
    if is_constraint(value):
        return {"$eq": value}
    if isinstance(value, dict):
        return {key: _matcher(member) for key, member in value.items()}
    return [_matcher(member) for member in value] if isinstance(value, list) else value


def tool_list(recording: Recording) -> str:
    """Writes each tool that was ever on offer, as it last was. Of namesakes, the page's own counts."""
    tools: dict[str, Tool] = {}
    for entry in recording.entries(["tools"]):
        assert isinstance(entry.event, events.ToolsChanged)
        for tool in entry.event.added:
            if not tool.frame_name or tools.get(tool.name, tool).frame_name:
                tools[tool.name] = tool
    fields = {"name", "description", "input_schema", "output_schema"}
    listed = [tools[name].model_dump(mode="json", include=fields) for name in sorted(tools)]
    return _written({"tools": listed})


def _written(value: Json) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"

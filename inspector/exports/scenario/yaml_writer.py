"""Lays a drafted scenario out as a person would: short values on one line, and a blank line between steps."""

import json
import re
from io import StringIO
from pathlib import Path
from textwrap import indent

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

from inspector.exports.scenario.draft import DraftStep, ScenarioDraft, draft_scenario
from inspector.model.text import printable
from inspector.model.values import Json
from inspector.recording.reader import Recording

_WIDTH = 110
_KEY_ORDER = ("args", "value", "frame", "force", "background", "save", "capture", "timeout", "expect")
_PLAIN = re.compile(r"\$?[^\W\d][\w./@-]*(:?[\w./@-]| [\w.])*")
# A path reads best without quotes, and needs none as a key on a line of its own.
_PLAIN_KEY = re.compile(r"[A-Za-z_][\w.]*(\[(\d+|\"[\w ${}.-]+\")\][\w.]*)+")
# YAML 1.1 readers, which some editors are, take these for true and false.
_MISTAKEN = {"yes", "no", "on", "off", "y", "n"}


def scenario_text(
    recording: Recording,
    first: int = 1,
    last: int | None = None,
    *,
    name: str = "",
    folder: Path | None = None,
) -> str:
    """Returns YAML for steps `first` to `last`. A local target is written relative to `folder`."""
    return draft_text(draft_scenario(recording, first, last, folder), name)


def draft_text(draft: ScenarioDraft, name: str = "") -> str:
    sections = [_comment(draft.omissions)] if draft.omissions else []
    if draft.variables:
        width = max(map(len, draft.variables))
        lines = [f"  {variable:<{width}}  {purpose}" for variable, purpose in draft.variables.items()]
        sections.append(_comment(["Secrets come from the environment:", *lines]))
    sections.append(_dump(({"name": name} if name else {}) | draft.settings, 0))
    for phase, steps in (("setup", draft.setup), ("steps", draft.steps)):
        if steps:
            sections.append(f"{phase}:\n" + indent("\n".join(map(_step_text, steps)), "  "))
    return "\n".join(sections)


def _step_text(step: DraftStep) -> str:
    keys = sorted(step.keys, key=lambda key: _KEY_ORDER.index(key) if key in _KEY_ORDER else -1)
    body = indent(_dump({key: step.keys[key] for key in keys}, 4), "  ")
    return f"{_comment(step.remarks)}- {body[2:]}"


def _comment(remarks: list[str]) -> str:
    return "".join(
        f"# {printable(line)}".rstrip() + "\n" for remark in remarks for line in remark.splitlines()
    )


def _dump(keys: dict[str, Json], margin: int) -> str:
    yaml = YAML()
    yaml.width = 2**30
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda r, _: r.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(_styled(keys, _WIDTH - margin, one_line=False), text := StringIO())
    return text.getvalue()


def _styled(value: Json, room: int, *, one_line: bool | None = None) -> Json:
    if isinstance(value, str):
        return _styled_text(value)
    if not isinstance(value, dict | list):
        return value
    if one_line is None:
        one_line = len(json.dumps(value, ensure_ascii=False)) <= room
    styled: CommentedMap | CommentedSeq
    if isinstance(value, list):
        styled = CommentedSeq(_styled(item, room - 4, one_line=one_line or None) for item in value)
    else:
        styled = CommentedMap()
        for key, member in value.items():
            # What is expected is read line by line.
            listed = key in ("expect", "state") and isinstance(member, dict) and not one_line
            inner = _styled(
                member, room - 2 - (0 if listed else len(key)), one_line=False if listed else one_line or None
            )
            styled[key if not one_line and _PLAIN_KEY.fullmatch(key) else _styled_text(key)] = inner
    if one_line:
        styled.fa.set_flow_style()
    return styled


def _styled_text(text: str) -> Json:
    if _PLAIN.fullmatch(text) and text.lower() not in _MISTAKEN:
        return text
    has_quotes = ('"' in text or "\\" in text) and "'" not in text and text.isprintable()
    return SingleQuotedScalarString(text) if has_quotes else DoubleQuotedScalarString(text)

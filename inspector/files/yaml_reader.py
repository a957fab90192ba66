"""Reads the YAML and JSON files that people write, and says where a mistake is.

A plain value is a number, a boolean or null only if JSON would spell it so. `no`, `12:30`, `2026-01-05`
and `01234` stay the text that was typed.
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from inspector.files.json_parser import compose_json
from inspector.model.errors import InputError, did_you_mean
from inspector.model.paths import Segment, Segments, format_path, value_at
from inspector.model.text import shorten
from inspector.model.values import Json, storable

LARGEST_FILE = 2 * 1024 * 1024
MOST_VALUES = 200_000
DEEPEST = 64
MOST_CHARACTERS = 20_000_000
_LONGEST_MESSAGE = 1000

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,300})(\.\d+)?([eE][-+]?\d{1,2})?", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
# After any comments, it begins like `steps:`, or is empty.
_PLAINLY_YAML = re.compile(r"(?:\s|#.*|---)*+(?:[\w$]+:|\Z)")
_SLIPS = {
    "^```": "Take out the lines of backticks.",
    "\xa0": "There is a no-break space here. Type a plain one.",
    r",\s*[\]}]": "A last item takes no comma.",
    r"^\s*//": "JSON has no comments.",
}
_STANDARD_TAG = "tag:yaml.org,2002:"

Model = TypeVar("Model", bound=BaseModel)
# Each key, with its own node and its value's.
_Members: TypeAlias = dict[Segment, tuple[Node, Node]]


@dataclass
class YamlFile:
    path: Path
    value: Json = None
    lines: dict[Segments, int] = field(default_factory=dict)
    # How each number and boolean was spelled, for a field that wants text: `1.10` is not `1.1`.
    spellings: dict[Segments, str] = field(default_factory=dict)

    def line_of(self, segments: Segments) -> int:
        while segments and segments not in self.lines:
            segments = segments[:-1]
        return self.lines.get(segments, 1)

    def error(self, segments: Segments, message: str) -> InputError:
        return InputError(f"{self.path}:{self.line_of(segments)}: {shorten(message, _LONGEST_MESSAGE)}")

    def read(self, model: type[Model], at: Segments) -> Model:
        return self.validate(model, value_at(self.value, at), at)

    def validate(self, model: type[Model], value: Json, at: Segments = ()) -> Model:
        """`value` is the part of the file that stands at `at`."""
        try:
            return model.model_validate(value)
        except ValidationError as failure:
            # A misspelt key also makes the right one missing, and is the better thing to hear.
            error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
        # pydantic's location also names the branches of unions, which the file knows nothing of.
        place = at
        for key in error["loc"]:
            place = (*place, key) if (*place, key) in self.lines else place
        if error["type"] == "extra_forbidden":
            key = str(error["loc"][-1])
            raise self.error(place, f"Unknown key {key!r}.{did_you_mean(key, keys_of(model))}")
        if error["type"] == "missing":
            key, unknown = str(error["loc"][-1]), set(error["input"]) - keys_of(model)
            hint = "".join(f" Is it misspelt as {near}?" for near in get_close_matches(key, unknown, n=1))
            raise self.error(place, f"The key {key!r} is missing.{hint}")
        message = cause_of(error)
        raise self.error(place, f"{format_path(place)}: {message}" if place else message)


def cause_of(error: ErrorDetails) -> str:
    if error["type"] in ("model_type", "dict_type"):
        return "Expected keys with values"
    return str(error["ctx"]["error"]) if error["type"] == "value_error" else error["msg"]


def read_yaml(path: Path) -> YamlFile:
    return parse_yaml(read_source(path), path)


def read_source(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_yaml(source: bytes | str, path: Path) -> YamlFile:
    if len(source) > LARGEST_FILE:
        raise InputError(f"{path} is larger than {LARGEST_FILE // 2**20} MB.")
    file, text = YamlFile(path), _decoded(source, path)
    # An exported scenario is YAML under any name.
    is_json = path.suffix.lower() == ".json" and not _PLAINLY_YAML.match(text)
    try:
        root = _compose_json(text, path) if is_json else _compose_yaml(text, path)
    except RecursionError:
        raise InputError(f"{path}:1: Values are nested more than {DEEPEST} deep.") from None
    if root is not None:
        file.lines[()] = root.start_mark.line + 1
        file.value = _Reader(file, is_json).value_of(root, ())
    return file


def _decoded(source: bytes | str, path: Path) -> str:
    try:
        text = source if isinstance(source, str) else source.decode(json.detect_encoding(source))
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text: {error}.") from None
    return text.removeprefix("\ufeff")


def _compose_json(text: str, path: Path) -> Node:
    try:
        return compose_json(text)
    except ValueError as error:
        line, problem = getattr(error, "lineno", 1), getattr(error, "msg", "a number is too long")
        raise InputError(f"{path}:{line}: Not valid JSON: {problem}.{_hint(text, line)}") from None


def _compose_yaml(text: str, path: Path) -> Node | None:
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = DEEPEST + 2
    yaml.composer.warn_double_anchors = False
    try:
        root: Node | None = yaml.compose(text)
    except MaxDepthExceededError:
        raise RecursionError from None
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = " ".join(filter(None, (error.context, error.problem)))
        line = mark.line + 1 if mark else 1
        hint = " Indent with spaces, not tabs." if "'\\t'" in problem else _hint(text, line)
        raise InputError(f"{path}:{line}: Not valid YAML or JSON: {problem}.{hint}") from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        first_line = str(error).partition("\n")[0]
        raise InputError(f"{path} is not UTF-8 text in YAML or JSON: {first_line}") from None
    return root


def _hint(text: str, line: int) -> str:
    """A parser often stumbles a line after the slip."""
    near = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])
    return next((f" {hint}" for sign, hint in _SLIPS.items() if re.search(sign, near, re.MULTILINE)), "")


class _Reader:
    """Turns nodes into values. Aliases and merges can multiply a small file, so it counts its work."""

    def __init__(self, file: YamlFile, is_json: bool) -> None:
        self._file, self._is_json = file, is_json
        self._values = self._characters = 0

    def value_of(self, node: Node, at: Segments) -> Json:
        file = self._file
        if len(at) > DEEPEST:
            raise file.error(at, f"Values are nested more than {DEEPEST} deep, or an alias holds itself.")
        self._count(node, at)
        if not str(node.tag).startswith(_STANDARD_TAG) or str(node.tag).startswith(f"{_STANDARD_TAG}python"):
            raise file.error(at, f"The tag {node.tag} means nothing here. Quote text that starts with '!'.")
        if isinstance(node, ScalarNode):
            return self._scalar(node, at)
        children: _Members
        if isinstance(node, SequenceNode):
            children = {index: (item, item) for index, item in enumerate(node.value)}
        else:
            children = self._members(node, at)
        values = {}
        for key, (marker, child) in children.items():
            file.lines[(*at, key)] = marker.start_mark.line + 1
            values[key] = self.value_of(child, (*at, key))
        return list(values.values()) if isinstance(node, SequenceNode) else values

    def _count(self, node: Node, at: Segments, values: int = 1) -> None:
        self._values += values
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if self._values > MOST_VALUES or self._characters > MOST_CHARACTERS:
            most = (
                f"{MOST_VALUES:,} values" if self._values > MOST_VALUES else f"{MOST_CHARACTERS:,} characters"
            )
            raise self._file.error(at[:1], f"With its aliases spelled out, this holds more than {most}.")

    def _members(self, node: Node, at: Segments, merging: int = 0) -> _Members:
        """`<<` merges other mappings in."""
        if not isinstance(node, MappingNode) or merging > 4:
            raise self._file.error(at, "`<<` takes a mapping or a list of them, at most four merges deep.")
        merged: _Members = {}
        own: _Members = {}
        for key, value in node.value:
            line = f"{self._file.path}:{key.start_mark.line + 1}"
            if not isinstance(key, ScalarNode):
                raise InputError(f"{line}: A key must be text. Quote a value that starts with a bracket.")
            self._count(key, at, values=int(merging > 0))
            if key.value == "<<" and not key.style:
                for source in value.value if isinstance(value, SequenceNode) else [value]:
                    self._count(source, at)
                    for name, member in self._members(source, at, merging + 1).items():
                        merged.setdefault(name, member)
            elif (name := _text(key)) in own:
                first = own[name][0].start_mark.line + 1
                raise InputError(f"{line}: The key {name!r} is given twice; it is also on line {first}.")
            else:
                own[name] = key, value
        return merged | own

    def _scalar(self, node: ScalarNode, at: Segments) -> Json:
        text = _text(node)
        looks_plain = str(node.tag) != f"{_STANDARD_TAG}str" and (
            text.lower() in _WORDS or _NUMBER.fullmatch(text)
        )
        if node.style or not (self._is_json or looks_plain):
            return text
        self._file.spellings[at] = text
        value = _WORDS[text.lower()] if text.lower() in _WORDS else json.loads(text)
        if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
            raise self._file.error(
                at, f"{shorten(text, 40)} is not a number that JSON can hold. If it is text, quote it."
            )
        return value


def _text(node: ScalarNode) -> str:
    # JSON writes an emoji as two escapes, which YAML leaves as two halves.
    return str(storable(node.value))


def keys_of(model: type[BaseModel]) -> set[str]:
    models, keys = [model], set()
    for each in models:
        for name, info in each.model_fields.items():
            keys.add(info.alias or name)
            models += [inner for inner in _models_in(info.annotation) if inner not in models]
    return keys


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)

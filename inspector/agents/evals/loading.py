"""Reads evals.json files and tool lists, and says where a mistake is."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from inspector.agents.evals.format import CallOrGroup, Case, EvalsFile, ExpectedCall, Group
from inspector.agents.evals.matchers import OPERATORS, operand_problem, operators_in
from inspector.agents.loop.tool_call_formats import Reply
from inspector.agents.loop.transcript import Attempt
from inspector.agents.tool_format import as_text
from inspector.files.yaml_reader import YamlFile, keys_of, read_yaml
from inspector.model.errors import did_you_mean
from inspector.model.paths import Segments, value_at
from inspector.model.text import shorten
from inspector.model.tools import Tool
from inspector.model.values import MISSING, Json
from inspector.scenarios.format import Expect
from inspector.scenarios.loading import check_expectation

# An unordered group that holds groups is searched by backtracking.
MOST_NESTED_MEMBERS = 15
MOST_FLAT_MEMBERS = 200
_OF_THE_PAGE = ("state", "tools", "parity", "changes", "unchanged")
_ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class _Fields(BaseModel):
    model_config = ConfigDict(strict=True, alias_generator=to_camel)


class _CaseFields(_Fields):
    name: str | None = None
    messages: list[dict[str, Json]] = Field(min_length=1)
    expected_call: Json
    expect: dict[str, Json] | None = None


class _MessageType(_Fields):
    type: Annotated[Literal["message", "functioncall", "functionresponse"] | None, _ANY_CASE] = None


class _TextFields(_Fields):
    role: Annotated[Literal["user", "model", "assistant"], _ANY_CASE]
    content: str


class _FunctionFields(_Fields):
    name: str
    arguments: dict[str, Json] | None = None
    response: Json = None


class _CallFields(_Fields):
    function_name: str
    arguments: dict[str, Json] | None = None
    result: Json = Field(default_factory=lambda: MISSING)
    mock_output: Json = {}
    optional: bool | None = None


class _ToolFields(_Fields):
    name: str
    description: str | None = None
    input_schema: Annotated[
        dict[str, Json] | None,
        BeforeValidator(lambda given: from_json(given) if isinstance(given, str) else given),
    ] = None


class _CaseReader:
    def __init__(self, file: YamlFile) -> None:
        self.file = file
        self.warnings: list[str] = []

    def warn(self, at: Segments, message: str) -> None:
        self.warnings.append(f"{self.file.path}:{self.file.line_of(at)}: {message}")

    def warn_of_other_keys(self, at: Segments, keys: Collection[str]) -> None:
        # The format's own tool ignores other keys, so files have them.
        for key in value_at(self.file.value, at):
            if key not in keys:
                self.warn((*at, key), f"The key {key!r} is ignored.{did_you_mean(key, keys)}")

    def case(self, index: int) -> Case:
        fields, line_of = self.file.read(_CaseFields, at := (index,)), self.file.line_of
        self.warn_of_other_keys(at, keys_of(_CaseFields))
        conversation = self.conversation([(*at, "messages", n) for n in range(len(fields.messages))])
        place = (*at, "expectedCall")
        if isinstance(fields.expected_call, dict | None):
            expected = Group([] if fields.expected_call is None else [self.node(place)], line=line_of(place))
        else:
            expected = self.group(place)
        asked = next((said for said in reversed(conversation) if isinstance(said, str)), f"Case {index + 1}")
        name = fields.name or shorten(" ".join(asked.split()), 80)
        expect = self.expect((*at, "expect"), fields.expect) if fields.expect else None
        return Case(name, line_of(at), conversation, expected, expect, line_of((*at, "expect")))

    def conversation(self, places: list[Segments]) -> list[str | Reply]:
        said: list[str | Reply] = []
        unanswered: list[Attempt] = []
        for at in places:
            if (kind := self.file.read(_MessageType, at).type) in ("message", None):
                text = self.file.read(_TextFields, at)
                said.append(text.content if text.role == "user" else Reply(text.content, []))
                continue
            function = self.file.read(_FunctionFields, at)
            if kind == "functioncall":
                unanswered.append(Attempt(name=function.name, arguments=function.arguments or {}, told="{}"))
                said.append(Reply("", unanswered[-1:]))
            elif attempt := next((each for each in unanswered if each.name == function.name), None):
                attempt.told = as_text({} if function.response is None else function.response)
                unanswered.remove(attempt)
            else:
                raise self.file.error(at, f"No functioncall of {function.name} comes before this response.")
        return said

    def group(self, at: Segments, *, ordered: bool = True) -> Group:
        count = len(self.file.read(RootModel[list[dict[str, Json]]], at).root)
        group = Group([self.node((*at, index)) for index in range(count)], ordered, self.file.line_of(at))
        most = MOST_FLAT_MEMBERS if group.is_flat else MOST_NESTED_MEMBERS
        if not ordered and count > most:
            kind = "calls" if group.is_flat else "members if any is a group"
            raise self.file.error(at, f"unordered takes at most {most} {kind}.")
        return group

    def node(self, at: Segments) -> CallOrGroup:
        written = value_at(self.file.value, at)
        kinds = [key for key in ("functionName", "ordered", "unordered") if key in written]
        if len(kinds) > 1:
            raise self.file.error(at, f"{kinds[0]} and {kinds[1]} cannot stand together.")
        if kinds and kinds != ["functionName"]:
            self.warn_of_other_keys(at, kinds)
            return self.group((*at, kinds[0]), ordered=kinds == ["ordered"])
        self.warn_of_other_keys(at, keys_of(_CallFields))
        for key in ("arguments", "result"):
            for place, name, operand in operators_in(written.get(key), (*at, key)):
                if name not in OPERATORS:
                    self.warn(place, f"{name} is no matcher of evals.json, so any value passes it.")
                elif problem := operand_problem(name, operand):
                    raise self.file.error(place, problem)
        call, line = self.file.read(_CallFields, at), self.file.line_of(at)
        return ExpectedCall(
            call.function_name, line, call.arguments, call.result, call.mock_output, bool(call.optional)
        )

    def expect(self, at: Segments, written: dict[str, Json]) -> Expect:
        for key in written:
            if key not in _OF_THE_PAGE:
                hint = did_you_mean(key, _OF_THE_PAGE)
                raise self.file.error(
                    (*at, key), f"expect takes {', '.join(_OF_THE_PAGE)}; not {key!r}.{hint}"
                )
        expect = self.file.validate(Expect, written, at)
        check_expectation(self.file, at, expect)
        return expect


def load_evals(path: Path) -> EvalsFile:
    reader = _CaseReader(file := read_yaml(path))
    if isinstance(file.value, dict) and "tools" in file.value:
        raise file.error((), "This is a list of tools, not of cases. Give it with --tools.")
    if not isinstance(file.value, list) or not file.value:
        raise file.error((), "An evals file is a list of cases, each with messages and expectedCall.")
    cases = [reader.case(index) for index in range(len(file.value))]
    return EvalsFile(path, cases, reader.warnings)


def load_tools(path: Path) -> list[Tool]:
    file = read_yaml(path)
    at = ("tools",) if isinstance(file.value, dict) else ()
    listed = value_at(file.value, at)
    if not isinstance(listed, list) or not listed:
        raise file.error(at, 'A tool list is {"tools": [...]}, each with name, description and inputSchema.')
    tools = (file.read(_ToolFields, (*at, index)) for index in range(len(listed)))
    return [
        Tool(id=number, name=tool.name, description=tool.description or "", inputSchema=tool.input_schema)
        for number, tool in enumerate(tools, 1)
    ]

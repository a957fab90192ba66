"""Reads evals.json files and tool lists, and says where a mistake is."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from inspector.agents.evals.format import Case, EvalsFile, ExpectedCall, Group, Node
from inspector.agents.evals.values import OPERATORS, operand_problem, operators_in
from inspector.agents.loop.dialects import Reply
from inspector.agents.loop.transcript import Attempt
from inspector.agents.offer import as_text
from inspector.files.yaml_reader import YamlFile, read_yaml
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
_KINDS = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
_CALL_KEYS = ("functionName", "arguments", "result", "mockOutput", "optional")
_OF_THE_PAGE = ("state", "tools", "parity", "changes", "unchanged")


class _Reader:
    def __init__(self, file: YamlFile) -> None:
        self.file = file
        self.warnings: list[str] = []

    def get(self, at: Segments, kind: type, default: Json = MISSING) -> Any:
        """With a default, the value may be left out or null."""
        value = value_at(self.file.value, at)
        if value in (MISSING, None) and default is not MISSING:
            return default
        if value is MISSING:
            written = self.file.value if len(at) < 2 else value_at(self.file.value, at[:-1])
            near = did_you_mean(str(at[-1]), written).replace("Did you mean", "Is it misspelt as")
            raise self.file.error(at, f"The key {at[-1]!r} is missing.{near}")
        if not isinstance(value, kind):
            subject = at[-1] if isinstance(at[-1], str) else "Each item here"
            raise self.file.error(at, f"{subject} must be {_KINDS[kind]}.")
        return value

    def warn(self, at: Segments, message: str) -> None:
        self.warnings.append(f"{self.file.path}:{self.file.line_of(at)}: {message}")

    def know(self, at: Segments, keys: Collection[str]) -> None:
        # The format's own tool ignores other keys, so files have them.
        for key in self.get(at, dict):
            if key not in keys:
                self.warn((*at, key), f"The key {key!r} is ignored.{did_you_mean(key, keys)}")

    def case(self, index: int) -> Case:
        at = (index,)
        self.know(at, ("name", "messages", "expectedCall", "expect"))
        conversation = self.conversation((*at, "messages"))
        written = value_at(self.file.value, place := (*at, "expectedCall"))
        if isinstance(written, dict):
            expected = Group([self.node(place)], line=self.file.line_of(place))
        else:
            expected = Group([], line=self.file.line_of(place)) if written is None else self.group(place)
        asked = next((said for said in reversed(conversation) if isinstance(said, str)), f"Case {index + 1}")
        name = self.get((*at, "name"), str, "") or shorten(" ".join(asked.split()), 80)
        expect, expect_line = self.expect((*at, "expect")), self.file.line_of((*at, "expect"))
        return Case(name, self.file.line_of(at), conversation, expected, expect, expect_line)

    def conversation(self, at: Segments) -> list[str | Reply]:
        said: list[str | Reply] = []
        unanswered: list[Attempt] = []
        for index in range(len(self.get(at, list))):
            self.get(place := (*at, index), dict)
            kind = self.get((*place, "type"), str, "message").lower()
            if kind == "message":
                role, text = self.get((*place, "role"), str).lower(), self.get((*place, "content"), str)
                if role not in ("user", "model", "assistant"):
                    raise self.file.error((*place, "role"), f"role must be user or model, not {role!r}.")
                said.append(text if role == "user" else Reply(text, []))
            elif kind == "functioncall":
                name, arguments = self.get((*place, "name"), str), self.get((*place, "arguments"), dict, {})
                unanswered.append(Attempt(name=name, arguments=arguments, told="{}"))
                said.append(Reply("", unanswered[-1:]))
            elif kind == "functionresponse":
                name = self.get((*place, "name"), str)
                if (attempt := next((each for each in unanswered if each.name == name), None)) is None:
                    raise self.file.error(place, f"No functioncall of {name} comes before this response.")
                attempt.told = as_text(self.get((*place, "response"), object, {}))
                unanswered.remove(attempt)
            else:
                raise self.file.error(
                    (*place, "type"), "type must be message, functioncall or functionresponse."
                )
        if not said:
            raise self.file.error(at, "A case needs at least one message.")
        return said

    def group(self, at: Segments, *, ordered: bool = True) -> Group:
        members = [self.node((*at, index)) for index in range(len(self.get(at, list)))]
        group = Group(members, ordered, self.file.line_of(at))
        most = MOST_FLAT_MEMBERS if group.is_flat else MOST_NESTED_MEMBERS
        if not ordered and len(members) > most:
            kind = "calls" if group.is_flat else "members if any is a group"
            raise self.file.error(at, f"unordered takes at most {most} {kind}.")
        return group

    def node(self, at: Segments) -> Node:
        written = self.get(at, dict)
        kinds = [key for key in ("functionName", "ordered", "unordered") if key in written]
        if len(kinds) > 1:
            raise self.file.error(at, f"{kinds[0]} and {kinds[1]} cannot stand together.")
        if kinds and kinds != ["functionName"]:
            self.know(at, kinds)
            return self.group((*at, kinds[0]), ordered=kinds == ["ordered"])
        self.know(at, _CALL_KEYS)
        for key in ("arguments", "result"):
            for place, name, operand in operators_in(written.get(key), (*at, key)):
                if name not in OPERATORS:
                    self.warn(place, f"{name} is no matcher of evals.json, so any value passes it.")
                elif problem := operand_problem(name, operand):
                    raise self.file.error(place, problem)
        return ExpectedCall(
            name=self.get((*at, "functionName"), str),
            line=self.file.line_of(at),
            arguments=self.get((*at, "arguments"), dict, None),
            result=written.get("result", MISSING),
            mock_output=written.get("mockOutput", {}),
            optional=self.get((*at, "optional"), bool, False),
        )

    def expect(self, at: Segments) -> Expect | None:
        if not (written := self.get(at, dict, None)):
            return None
        for key in written:
            if key not in _OF_THE_PAGE:
                hint = did_you_mean(key, _OF_THE_PAGE)
                raise self.file.error(
                    (*at, key), f"expect takes {', '.join(_OF_THE_PAGE)}; not {key!r}.{hint}"
                )
        expect = self.file.validate(Expect, written, at)
        check_expectation(self.file, at, expect)
        return expect

    def tool(self, at: Segments, number: int) -> Tool:
        schema = self.get(at, dict).get("inputSchema")
        try:
            schema = from_json(schema) if isinstance(schema, str) else schema
        except ValueError as error:
            raise self.file.error((*at, "inputSchema"), f"inputSchema is not JSON: {error}.") from None
        if not isinstance(schema, dict | None):
            raise self.file.error((*at, "inputSchema"), "inputSchema must be an object.")
        name, description = self.get((*at, "name"), str), self.get((*at, "description"), str, "")
        return Tool(id=number, name=name, description=description, inputSchema=schema)


def load_evals(path: Path) -> EvalsFile:
    reader = _Reader(file := read_yaml(path))
    if isinstance(file.value, dict) and "tools" in file.value:
        raise file.error((), "This is a list of tools, not of cases. Give it with --tools.")
    if not isinstance(file.value, list) or not file.value:
        raise file.error((), "An evals file is a list of cases, each with messages and expectedCall.")
    cases = [reader.case(index) for index in range(len(file.value))]
    return EvalsFile(path, cases, reader.warnings)


def load_tools(path: Path) -> list[Tool]:
    """`{"tools": [...]}`, or the bare list."""
    reader = _Reader(file := read_yaml(path))
    at = ("tools",) if isinstance(file.value, dict) else ()
    listed = value_at(file.value, at)
    if not isinstance(listed, list) or not listed:
        raise file.error(at, 'A tool list is {"tools": [...]}, each with name, description and inputSchema.')
    return [reader.tool((*at, index), index + 1) for index in range(len(listed))]

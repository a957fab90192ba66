"""The parts of an evals.json file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from inspector.agents.loop.tool_call_formats import Reply
from inspector.model.values import MISSING, Json
from inspector.scenarios.format import Expect


@dataclass(eq=False)
class ExpectedCall:
    name: str
    line: int = 0
    # As written. None accepts any.
    arguments: dict[str, Json] | None = None
    result: Json = MISSING
    mock_output: Json = field(default_factory=dict)
    optional: bool = False


@dataclass(eq=False)
class Group:
    members: list["CallOrGroup"]
    ordered: bool = True
    line: int = 0

    @property
    def is_flat(self) -> bool:
        return all(isinstance(member, ExpectedCall) for member in self.members)

    def calls(self) -> Iterator[ExpectedCall]:
        for member in self.members:
            yield from member.calls() if isinstance(member, Group) else [member]


CallOrGroup: TypeAlias = ExpectedCall | Group


@dataclass
class Case:
    name: str
    line: int
    # The user's words, and the model's turns.
    conversation: list[str | Reply]
    expected: Group
    expect: Expect | None = None
    expect_line: int = 0


@dataclass
class EvalsFile:
    path: Path
    cases: list[Case]
    # What is in the file but has no effect, each with its line.
    warnings: list[str]

"""A tool that a page offers."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from inspector.model.values import Json


class SourceLocation(BaseModel):
    url: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.url}:{self.line}:{self.column}"


class Tool(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    # Stands for one name in one frame, and outlives a reload or a new definition.
    id: int = 0
    name: str
    title: str | None = None
    description: str = ""
    input_schema: Json = Field(None, alias="inputSchema")
    output_schema: Json = Field(None, alias="outputSchema")
    annotations: dict[str, Json] = {}
    kind: Literal["imperative", "declarative"] = "imperative"
    frame: str = ""
    # "" for the inspected page itself, else the frame's or tab's name in the state, such as "frame cart".
    frame_name: str = ""
    # How it was registered: on document.modelContext, on the old navigator API, or on the page's polyfill.
    surface: Literal["document", "navigator", "polyfill"] = "document"
    exposed_to: list[str] = Field([], alias="exposedTo")
    source: SourceLocation | None = None

    @property
    def read_only(self) -> bool:
        return self.annotations.get("readOnlyHint") is True

    def definition(self) -> dict[str, Json]:
        """Returns what an agent is told about the tool."""
        fields = {"title", "description", "input_schema", "output_schema", "annotations"}
        return self.model_dump(include=fields)

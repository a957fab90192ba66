"""The application map as a site declares it."""

from pydantic import BaseModel, ConfigDict, Field


class DeclaredScreen(BaseModel):
    id: str
    title: str = ""
    description: str = ""
    tools: list[str] = []


class DeclaredEdge(BaseModel):
    model_config = ConfigDict(validate_by_name=True)

    source: str = Field(validation_alias="from")
    target: str = Field(validation_alias="to")
    action: str


class Workflow(BaseModel):
    name: str
    description: str = ""
    steps: list[str] = []


class DeclaredOperation(BaseModel):
    name: str
    reads: list[str] = []
    writes: list[str] = []
    guarded: bool = False


class DeclaredMap(BaseModel):
    screens: list[DeclaredScreen] = []
    edges: list[DeclaredEdge] = []
    workflows: list[Workflow] = []
    operations: list[DeclaredOperation] = []

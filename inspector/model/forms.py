"""What a form tool's schema does not tell."""

from pydantic import BaseModel


class FormField(BaseModel):
    name: str
    # How a person would find it: its label, id or placeholder.
    label: str
    type: str
    autocomplete: str
    required: bool


class Form(BaseModel):
    tool: str
    frame_name: str = ""
    in_dialog: bool = False
    # Those that a person can fill in.
    fields: list[FormField]

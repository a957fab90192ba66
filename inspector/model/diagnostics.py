"""Why a page has no tools, or has them only here."""

from typing import Literal

from pydantic import BaseModel


class Diagnostic(BaseModel):
    code: str
    message: str
    repair: str = ""
    severity: Literal["info", "warning", "error"] = "warning"
    frame: str = ""

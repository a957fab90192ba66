"""What a person could press on a page."""

from pydantic import BaseModel


class Control(BaseModel, defer_build=True):
    selector: str
    # As a person would say it.
    name: str
    # The same for the buttons of a list's rows.
    shape: str
    # Where it leads, if it is a link.
    link: str
    in_dialog: bool

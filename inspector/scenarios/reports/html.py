"""One HTML page that needs no network and runs no script."""

import json
import os
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from inspector.analysis import step_remarks
from inspector.analysis.change_summary import summarize
from inspector.analysis.tool_results import unwrap
from inspector.model.text import counted, printable, shorten, show_value
from inspector.model.values import Json
from inspector.scenarios.suite import SuiteResult

_LONGEST_VALUE = 3000


def html_report(suite: SuiteResult, folder: Path) -> str:
    """Links to recordings are relative to `folder`, where the page will be."""
    environment = Environment(
        loader=PackageLoader("inspector.scenarios.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "duration": _duration,
        "link": lambda path: _link(Path(path), folder),
        "pretty": _pretty,
        "summarize": summarize,
        "value": show_value,
    }
    return printable(environment.get_template("report.html").render(suite=suite, words=step_remarks))


def _link(path: Path, folder: Path) -> str:
    if path.absolute().anchor != folder.absolute().anchor:
        # On Windows, no relative path leads to another drive.
        return path.absolute().as_uri()
    return quote(Path(os.path.relpath(path, folder)).as_posix())


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def _pretty(value: Json) -> str:
    value = unwrap(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str) and len(text) > 100:
        text = json.dumps(value, ensure_ascii=False, indent=2)
    return shorten(text, _LONGEST_VALUE)

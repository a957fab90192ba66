"""The files that a report can be written as."""

from collections.abc import Callable
from pathlib import Path

from inspector.check.report import CheckReport
from inspector.check.reports.html import html_text
from inspector.check.reports.junit import junit_xml
from inspector.check.reports.sarif import sarif_text

# Each names the files below a folder relative to that folder.
FORMATS: dict[str, Callable[[CheckReport, Path], str]] = {
    "html": html_text,
    "sarif": sarif_text,
    "junit": junit_xml,
}

"""The files that a report can be written as."""

from collections.abc import Callable

from inspector.check.report import CheckReport
from inspector.check.reports.html import html_text
from inspector.check.reports.junit import junit_xml
from inspector.check.reports.sarif import sarif_text

FORMATS: dict[str, Callable[[CheckReport], str]] = {
    "html": html_text,
    "sarif": sarif_text,
    "junit": junit_xml,
}

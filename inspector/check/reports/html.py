"""One HTML page that needs no network and runs no script."""

from pathlib import Path

from inspector.audit.reports.html import page_text
from inspector.check.report import CheckReport


def html_text(report: CheckReport, root: Path) -> str:
    return page_text("check.html", __package__, report=report.located(root))

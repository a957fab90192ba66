from pathlib import Path

import pytest

from inspector import Settings
from inspector.probe.live_audit import audit
from tests.cli.conftest import here  # noqa: F401

PAGES = Path(__file__).with_name("pages")


@pytest.fixture(scope="session")
def pages():
    return PAGES


@pytest.fixture(scope="session")
def run_audit(browsers):
    """`await run_audit(target, probe=…, record=…, **settings)`; a bare name is looked up in pages/."""

    async def run(target, probe=None, record=None, **settings):
        target = str(target) if ":" in str(target) else str(PAGES / target)
        settings = Settings(**{"timeout": 30, "settle": 10} | settings)
        return await audit(target, settings, probe=probe, record=record, browser=await browsers())

    return run


@pytest.fixture(scope="session")
def fired():
    """Each rule that fired, with the tools that it fired on. How late tools come depends on the machine."""

    def collect(report):
        rules = {}
        for finding in report.findings:
            if finding.rule not in ("late-registration", "result-too-slow"):
                rules.setdefault(finding.rule, set()).add(finding.tool)
        return rules

    return collect

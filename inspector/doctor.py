"""Checks the set-up and, given a target, explains what an agent finds there and why."""

from importlib.metadata import version
from pathlib import Path
from platform import python_version
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import BaseModel, Field

from inspector.browser.launcher import Browser
from inspector.core.inspector import Inspector
from inspector.model.diagnostics import Diagnostic
from inspector.model.errors import SetupError, SiteError
from inspector.model.settings import Settings
from inspector.model.text import counted
from inspector.qt_libraries import missing_qt_packages

Status = Literal["ok", "info", "warning", "error"]

_PROBE = """<!doctype html><script>
document.modelContext.registerTool({name: "probe", description: "Answers.", execute: () => "here"});
</script>"""


class Check(BaseModel):
    name: str
    status: Status
    message: str
    repair: str = ""


class Checkup(BaseModel):
    checks: list[Check]
    diagnostics: list[Diagnostic] = []
    exit_code: int = Field(0, exclude=True)


async def check_setup(settings: Settings, record: Path | None = None) -> Checkup:
    program = f"{version('webmcp-inspector')} on Python {python_version()}"
    checks = [Check(name="inspector", status="ok", message=program), _check_window()]
    diagnostics: list[Diagnostic] = []
    stage = "browser"
    try:
        async with Browser(settings) as browser:
            checks.append(Check(name=stage, status="ok", message=browser.description))
            if settings.target:
                stage = "page"
                async with Inspector(
                    settings.target, settings, record=record, shared_browser=browser
                ) as page:
                    checks += await _check_page(page)
                    diagnostics = page.diagnostics
            else:
                stage = "webmcp"
                checks.append(await _check_webmcp(browser))
    except SetupError as error:
        checks.append(Check(name=stage, status="error", message=str(error)))
        return Checkup(checks=checks, diagnostics=diagnostics, exit_code=error.exit_code)
    faults = [check.status for check in checks] + [diagnostic.severity for diagnostic in diagnostics]
    exit_code = SiteError.exit_code if "error" in faults else 0
    return Checkup(checks=checks, diagnostics=diagnostics, exit_code=exit_code)


def _check_window() -> Check:
    if missing := missing_qt_packages():
        message = "Qt's system libraries are missing, so only the command line works."
        repair = f"sudo apt-get install {' '.join(missing)}"
        return Check(name="window", status="warning", message=message, repair=repair)
    return Check(name="window", status="ok", message="Qt's system libraries are installed")


async def _check_webmcp(browser: Browser) -> Check:
    with TemporaryDirectory() as folder:
        Path(folder, "index.html").write_text(_PROBE)
        settings = Settings(timeout=browser.settings.timeout)
        async with Inspector(folder, settings, shared_browser=browser) as page:
            call = await page.call("probe")
            if not call.ok:
                raise SetupError(f"A test tool ended as {call.outcome}: {call.error}")
            for off in (each for each in page.diagnostics if each.code == "native-api-off"):
                return Check(name="webmcp", status="warning", message=off.message, repair=off.repair)
    return Check(name="webmcp", status="ok", message="native, and a test tool answered")


async def _check_page(page: Inspector) -> list[Check]:
    # An error has said why there are no tools, so there is no point in waiting long for some.
    explained = any(diagnostic.severity == "error" for diagnostic in page.diagnostics)
    tools = await page.list_tools(1 if explained else None)
    latest = page.recording.latest
    api = {"native": "native WebMCP", "adapter": "the inspector's modelContext"}.get(
        latest.api or "", "no WebMCP"
    )
    forms = sum(tool.kind == "declarative" for tool in tools)
    framed = sum(bool(tool.frame_name) for tool in tools)
    parts = [counted(len(tools), "tool")]
    parts += [f"{count} {where}" for count, where in ((forms, "from forms"), (framed, "in frames")) if count]
    return [
        Check(name="page", status="ok", message=f"{latest.url}, with {api}"),
        Check(name="tools", status="ok" if tools else "error", message=", ".join(parts)),
        Check(name="state", status="ok", message=", ".join(latest.state) or "none"),
    ]

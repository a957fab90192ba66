"""Installs what a checkout lacks for a purpose: `run`, `test`, `app` or `installs`. Standard library only."""

# So that an old Python gets as far as being told that it is too old.
from __future__ import annotations

import hashlib
import importlib.util
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
# For each purpose, the extras of pyproject.toml, and the programs that it runs with their Debian packages.
EXTRAS = {"run": [], "test": ["dev"], "app": ["app"], "installs": ["dev", "app"]}
PROGRAMS = {
    "test": {"Xvfb": "xvfb"},
    "app": {"objdump": "binutils"},
    "installs": {
        "Xvfb": "xvfb",
        "xdotool": "xdotool",
        "objdump": "binutils",
        "desktop-file-validate": "desktop-file-utils",
    },
}
_INSTALLED_BROWSER = "from inspector.browser.find_executable import find_browser; find_browser()"
_PLAYWRIGHTS_BROWSER = """
from inspector.browser.find_executable import find_browser
from playwright.sync_api import sync_playwright
with sync_playwright() as driver: find_browser(None, driver.chromium.executable_path)
"""


def run(*command: str | Path) -> None:
    print("+", shlex.join(map(str, command)), file=sys.stderr)
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit(f"That failed: {shlex.join(map(str, command))}")


def succeeds(*command: str | Path) -> bool:
    found = shutil.which(command[0]) is not None
    return found and not subprocess.run(command, cwd=ROOT, capture_output=True).returncode


def is_debian() -> bool:
    """Ubuntu's Chromium package only points to a snap, so elsewhere Playwright's build is the surer one."""
    release = Path("/etc/os-release")
    return release.exists() and "ID=debian" in release.read_text(encoding="utf-8").splitlines()


def has_browser() -> bool:
    return succeeds(sys.executable, "-c", _INSTALLED_BROWSER) or succeeds(PYTHON, "-c", _PLAYWRIGHTS_BROWSER)


def missing_system_packages(purpose: str) -> list[str]:
    if sys.platform != "linux":
        return []
    packages: list[str] = runpy.run_path(str(ROOT / "inspector/qt_libraries.py"))["missing_qt_packages"]()
    present: dict[str, object] = {
        "python3-venv": importlib.util.find_spec("ensurepip"),
        "fonts-dejavu-core": any(Path("/usr/share/fonts").rglob("*.[to]tf")),
        "chromium": not is_debian() or has_browser(),
    }
    present |= {package: shutil.which(program) for program, package in PROGRAMS.get(purpose, {}).items()}
    if purpose == "test":
        present["chromium-headless-shell"] = shutil.which("chromium-headless-shell") or not is_debian()
        present["postgresql"] = shutil.which("initdb") or any(
            Path("/usr/lib/postgresql").glob("*/bin/initdb")
        )
    return packages + [package for package, found in present.items() if not found]


def apt_commands(packages: list[str]) -> list[list[str]]:
    """Where this user cannot install the packages, says what to run and exits."""
    if not packages:
        return []
    if not shutil.which("apt-get"):
        sys.exit(f"Install your system's equivalents of these Debian packages: {' '.join(packages)}")
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    sudo = [] if sys.platform == "linux" and os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not succeeds(*sudo, "true"):
        command = f"sudo apt-get update && sudo {shlex.join(install)}"
        sys.exit(f"This needs system packages. Run this, then try again:\n\n  {command}")
    return [
        [*sudo, "apt-get", "update", "-qq"],
        [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install, "-qq"],
    ]


def build_bundles(*, with_tools: bool) -> None:
    bundles = runpy.run_path(str(ROOT / "packaging/bundles.py"))
    bundles["install_node_packages"](with_tools=with_tools)
    try:
        bundles["build"]()
    except RuntimeError as error:
        sys.exit(str(error))


def install_python_packages(extras: list[str]) -> None:
    stamps = [VENV / name for name in ("installed", *(f"installed-{extra}" for extra in extras))]
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest().encode()
    if all(stamp.exists() and stamp.read_bytes() == wanted for stamp in stamps):
        return
    if not succeeds(PYTHON, "-c", "import pip"):
        run(sys.executable, "-m", "venv", VENV)
    project = ["--editable", f".[{','.join(extras)}]" if extras else "."]
    # pip follows the user's own mirror settings. The tests need uv anyway, and it saves CI a minute.
    if "dev" in extras:
        run(PYTHON, "-m", "pip", "install", "--quiet", "uv")
        run(PYTHON, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode", *project)
    else:
        run(PYTHON, "-m", "pip", "install", "--quiet", *project)
    for stamp in stamps:
        stamp.write_bytes(wanted)


def main(purpose: str = "run") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("This needs Python 3.11 or newer. Name one with `make PYTHON=python3.11`.")
    packages = missing_system_packages(purpose)
    # apt is the slowest part, and only an environment on Debian's own Python has to wait for it.
    with ThreadPoolExecutor(1) as background:
        steps = [background.submit(run, *command) for command in apt_commands(packages)]
        build_bundles(with_tools="dev" in EXTRAS[purpose])
        if "python3-venv" in packages:
            steps[-1].result()
        install_python_packages(EXTRAS[purpose])
        # Where Python is told to write no bytecode, every command would compile the whole source again.
        subprocess.run([PYTHON, "-m", "compileall", "-q", "inspector", "demo_site"], cwd=ROOT, check=True)
        for step in steps:
            step.result()
    if not is_debian() and not has_browser():
        run(PYTHON, "-m", "playwright", "install", "chromium")


if __name__ == "__main__":
    main(*sys.argv[1:2])

"""Installs what a checkout lacks. With `--tests`, also what the checks need. Standard library only."""

import hashlib
import importlib.util
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def run(*command: str | Path) -> None:
    print("+", shlex.join(map(str, command)), file=sys.stderr)
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit(f"That failed: {shlex.join(map(str, command))}")


def install_system_packages(packages: list[str]) -> None:
    if not packages:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"Install your system's equivalents of these Debian packages: {' '.join(packages)}")
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and (not shutil.which("sudo") or subprocess.run([*sudo, "true"], capture_output=True).returncode):
        command = f"sudo apt-get update && sudo {shlex.join(install)}"
        sys.exit(f"This needs system packages. Run this, then try again:\n\n  {command}")
    run(*sudo, "apt-get", "update", "-qq")
    run(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install, "-qq")


def is_debian() -> bool:
    """Ubuntu's Chromium package only points to a snap, so elsewhere Playwright's build is the surer one."""
    release = Path("/etc/os-release")
    return release.exists() and "ID=debian" in release.read_text().splitlines()


def missing_system_packages(*, tests: bool) -> list[str]:
    if sys.platform != "linux":
        return []
    packages: list[str] = runpy.run_path(str(ROOT / "inspector/model/system.py"))["missing_qt_packages"]()
    present: dict[str, object] = {
        "python3-venv": importlib.util.find_spec("ensurepip"),
        "fonts-dejavu-core": any(Path("/usr/share/fonts").rglob("*.[to]tf")),
    }
    if tests:
        present["chromium-headless-shell"] = shutil.which("chromium-headless-shell") or not is_debian()
        present["xvfb"] = shutil.which("Xvfb")
        present["postgresql"] = shutil.which("initdb") or any(
            Path("/usr/lib/postgresql").glob("*/bin/initdb")
        )
    return packages + [package for package, found in present.items() if not found]


def install_python_packages(*, tests: bool) -> None:
    stamp = VENV / ("installed-dev" if tests else "installed")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not PYTHON.exists():
        run(sys.executable, "-m", "venv", VENV)
    if not stamp.exists() or stamp.read_text() != wanted:
        # pip follows the user's own mirror settings. The tests need uv anyway, and it saves CI a minute.
        run(PYTHON, "-m", "pip", "install", "--quiet", *(["uv"] if tests else ["--editable", "."]))
        if tests:
            run(PYTHON, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode", "--editable", ".[dev]")
        stamp.write_text(wanted)


def install_browser() -> None:
    look = "from inspector.browser.discovery import find_browser; import playwright.sync_api as api\n"
    look += "with api.sync_playwright() as driver: find_browser(None, driver.chromium.executable_path)"
    quick_look = "from inspector.browser.discovery import find_browser; find_browser()"
    if any(
        not subprocess.run([PYTHON, "-c", code], capture_output=True).returncode
        for code in (quick_look, look)
    ):
        return
    if is_debian():
        install_system_packages(["chromium"])
    else:
        run(PYTHON, "-m", "playwright", "install", "chromium")


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("This needs Python 3.11 or newer. Name one with `make PYTHON=python3.11`.")
    tests = "--tests" in sys.argv
    install_system_packages(missing_system_packages(tests=tests))
    if subprocess.run([sys.executable, ROOT / "packaging/bundles.py"], stdout=sys.stderr).returncode:
        sys.exit(1)
    install_python_packages(tests=tests)
    install_browser()
    # Where Python is told to write no bytecode, every command would compile the whole source again.
    subprocess.run([PYTHON, "-m", "compileall", "-q", "inspector", "demo_site"], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()

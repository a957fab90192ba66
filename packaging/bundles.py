"""Build the code that runs inside pages. `python packaging/bundles.py [WORD]` builds those that match."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLDEST_NODE = 20


def entry_points() -> Iterator[tuple[Path, Path]]:
    """Each bundle's source, and the folder that it is built into."""
    yield ROOT / "bridge_js/adapter/adapter.ts", ROOT / "inspector/browser/dist"
    yield ROOT / "bridge_js/viewer/viewer.ts", ROOT / "inspector/exports/dist"
    for source in sorted(ROOT.glob("demo_site/*/src/main.ts*")):
        yield source, source.parent.parent / "dist"


def install_node_packages(*, with_tools: bool = False) -> None:
    """The tools are the linter, the type checker and what the tests' pages use. Once there, they are kept."""
    node, npm = shutil.which("node"), shutil.which("npm")
    version = subprocess.check_output([node, "--version"], text=True) if node else "v0"
    if npm is None or int(version.lstrip("v").split(".")[0]) < OLDEST_NODE:
        sys.exit(
            f"Building from source needs Node.js {OLDEST_NODE} or newer, with npm (https://nodejs.org). "
            "A wheel needs neither."
        )
    installed = ROOT / "node_modules/.package-lock.json"
    fresh = installed.exists() and installed.stat().st_mtime >= (ROOT / "package-lock.json").stat().st_mtime
    has_tools = (ROOT / "node_modules/typescript").exists()
    if fresh and (has_tools or not with_tools):
        return
    tools = "--include=dev" if with_tools or has_tools else "--omit=dev"
    options = [tools, "--prefer-offline", "--no-audit", "--no-fund"]
    if subprocess.run([npm, "ci", *options], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("npm could not install the packages that the bundles are built from.")


def bundle(source: Path, folder: Path, *, production: bool = True, aliases: Iterable[str] = ()) -> None:
    esbuild = shutil.which("esbuild", path=ROOT / "node_modules/.bin")
    if esbuild is None:
        raise RuntimeError("esbuild is missing: run `npm ci`.")
    mode = "production" if production else "development"
    options = ["--bundle", "--format=iife", "--target=es2022", "--jsx=automatic", "--log-level=warning"]
    options += [f'--define:process.env.NODE_ENV="{mode}"', *(["--minify"] if production else [])]
    options += [f"--alias:{alias}" for alias in aliases]
    if (stand_ins := source.with_name("globals.ts")).exists():
        options.append(f"--inject:{stand_ins}")
    folder.mkdir(parents=True, exist_ok=True)
    # Built aside and then moved, so that a running inspector never reads half a bundle.
    with tempfile.TemporaryDirectory(dir=folder) as aside:
        if subprocess.run([esbuild, source, *options, f"--outdir={aside}"], cwd=ROOT).returncode:
            raise RuntimeError(f"{source} did not build.")
        for built in Path(aside).iterdir():
            built.replace(folder / built.name)


def build(matching: str = "") -> None:
    install_node_packages()
    for source, folder in entry_points():
        if matching in source.relative_to(ROOT).as_posix():
            bundle(source, folder)


if __name__ == "__main__":
    try:
        build(*sys.argv[1:2])
    except RuntimeError as error:
        sys.exit(str(error))

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

ROOT = Path(__file__).parents[2]

USER = """
import { exposeApp } from "@webmcp-inspector/sdk";
import { useTool } from "@webmcp-inspector/sdk/react";
import { exposeStore } from "@webmcp-inspector/sdk/redux";
import type { ComponentProps } from "react";

const form: ComponentProps<"form"> = { toolname: "find", toolautosubmit: "" };
// @ts-expect-error: React would drop it
const wrong: ComponentProps<"form"> = { toolautosubmit: true };
const app = exposeApp({
  name: "Server-side",
  mode: "developer",
  getState: () => 21,
  actions: { double: { description: "Double.", run: (_, { getState }) => 2 * getState() } },
});
console.log(JSON.stringify([await app.perform("double"), typeof useTool, typeof exposeStore]));
"""


def test_the_packed_package_has_types_and_runs_with_no_browser(tmp_path):
    def run(*command, cwd=tmp_path):
        done = subprocess.run(
            [shutil.which(command[0]), *command[1:]], cwd=cwd, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("npm", "pack", "--pack-destination", str(tmp_path), cwd=ROOT / "bridge_js/sdk")
    project = tmp_path / "project"
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as archive:
        for member in archive:
            path = project / "node_modules/@webmcp-inspector/sdk" / member.name.removeprefix("package/")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    (project / "user.mts").write_text(USER)

    run(str(ROOT / "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "user.mts", cwd=project)
    printed = run("node", "user.mjs", cwd=project)
    assert json.loads(printed) == [{"ok": True, "value": 42}, "function", "function"]

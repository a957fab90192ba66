"""Uses an installed product from outside the checkout, as its user would."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv"]
DEMOS = ["store", "workspace", "ledger", "sudoku"]
SCENARIO = """
target: demo:store
steps:
  - call: add_to_cart
    args: {id: lamp}
    expect: {state: {app.cart.total: 4900}, parity: true}
"""
PAGE = """<!doctype html><meta charset=utf-8><title>Counter</title><h1>Count: <output>0</output></h1><script>
const execute = () => (document.querySelector("output").value = localStorage.count = 7);
document.modelContext.registerTool({name: "count_up", description: "Raise the count.", execute});
</script>"""
PATIENCE = 120


class User:
    def __init__(self, folder):
        self.folder = folder
        ours = ("PYTHONPATH", "VIRTUAL_ENV", "QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY")
        self.environment = {name: value for name, value in os.environ.items() if name not in ours}

    def attempt(self, *command, cwd=None, **variables):
        return subprocess.run(
            [shutil.which(command[0]) or command[0], *command[1:]],
            cwd=cwd or self.folder,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )

    def run(self, *command, **options):
        done = self.attempt(*command, **options)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    @contextmanager
    def start(self, *command, cwd=None, **variables):
        with subprocess.Popen(
            command,
            cwd=cwd or self.folder,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    def ask(self, program, *arguments):
        return json.loads(self.run(program, *arguments, "--json", "--timeout", "60"))

    def try_everything(self, program):
        for demo in DEMOS:
            assert self.ask(program, "tools", f"demo:{demo}")["tools"], demo
        (self.folder / "lamp.yaml").write_text(SCENARIO)
        assert self.ask(program, "run", "lamp.yaml", "--html", "report.html", "--record", "lamp.wmcp")[
            "passed"
        ]
        assert "add_to_cart" in self.run(program, "export", "lamp.wmcp", "--to", "html")
        (self.folder / "counter.html").write_text(PAGE)
        assert "storage.local.count" in self.call_in_window(program, "counter.html", "count_up")

    def call_in_window(self, program, target, tool):
        """Calls a tool with the keyboard, on a real X display. Returns what the window recorded."""
        recording = f"{tool}.wmcp"
        with self.start("Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24") as server:
            display = {"DISPLAY": f":{server.stdout.readline().strip()}"}
            options = ["--headless", "--record", recording, "--timeout", "60"]
            with self.start(program, "open", target, *options, **display) as window:

                def repeat(*command, until):
                    deadline = time.monotonic() + PATIENCE
                    while time.monotonic() < deadline and window.poll() is None:
                        if until in (printed := self.attempt(*command, **display).stdout):
                            return printed
                    raise AssertionError(f"{command} never printed {until!r}; exit code {window.poll()}")

                repeat(program, "export", recording, "--to", "tools", until=tool)
                found = ["search", "--sync", "--onlyvisible", "--class", "webmcp-inspector"]
                self.run("xdotool", *found, "windowfocus", "--sync", **display)
                self.run("xdotool", "key", "ctrl+t", "type", tool, **display)
                self.run("xdotool", "key", "Return", "ctrl+Return", **display)
                repeat(program, "show", recording, until="completed")
            assert window.returncode == 0
        return self.run(program, "show", recording)

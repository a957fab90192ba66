"""What a command does when nobody reads its output, and what --debug adds to it."""

import os
import subprocess
import sys

import pytest

from inspector import Recording

FAILING = "target: page.html\nsteps: [{call: add}, {call: add, timeout: 0.2, expect: {result: 0}}]"


@pytest.fixture
def unread(tmp_path, write_page):
    """Runs a command with both outputs on a pipe that has no reader, and returns its exit code."""
    write_page(script="let n = 0; tool('add', () => ++n)", name="page.html")
    (tmp_path / "fails.yaml").write_text(FAILING)

    def run(*words, input=None):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer, "wb") as pipe:
            line = [sys.executable, "-m", "inspector", *words]
            return subprocess.run(line, cwd=tmp_path, input=input, stdout=pipe, stderr=pipe).returncode

    return run


@pytest.mark.parametrize("flags", [[], ["--json", "--html", "/dev/stdout"]])
def test_a_failing_run_finishes_without_a_reader(unread, tmp_path, flags):
    assert unread("run", "fails.yaml", "--junit", "out.xml", "--recordings", "out", *flags) == 1
    assert 'failures="1"' in (tmp_path / "out.xml").read_text()
    [path] = (tmp_path / "out").glob("*.wmcp")
    with Recording.open(path) as recording:
        assert [step.kind for step in recording.steps()].count("call") == 2
    assert unread("show", path) == unread("export", path, "--to", "jsonl") == 0


@pytest.mark.parametrize("flags", [["--sarif", "/dev/stdout"], ["--json", "--sarif", "/dev/stderr"]])
def test_a_failing_audit_finishes_without_a_reader(unread, tmp_path, flags):
    assert unread("audit", "page.html", "--fail-on", "info", "--html", "out.html", *flags) == 1
    assert "add" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize(
    ("words", "code"), [(["--help"], 0), (["run", "--help"], 0), (["run", "no.yaml"], 2)]
)
def test_help_and_errors_keep_their_exit_codes_without_a_reader(unread, words, code):
    assert unread(*words) == code


def test_mcp_ends_in_order_when_its_client_stops_reading(unread):
    ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    assert unread("mcp", "page.html", input=ping * 50) == 0


LOGGING = """
import logging, sys
from inspector.cli import main
from inspector.cli.commands import show

def run(args):
    logging.getLogger("inspector.core").debug("The page said %s", "\\x1b[2J")
    logging.getLogger("httpx").debug("another library")
    raise ValueError("\\x1b[31m")

show.run = run
sys.exit(main.main())
"""


@pytest.mark.parametrize("flags", [[], ["--debug"]])
def test_debug_logs_to_standard_error_and_obeys_no_escape(flags):
    line = [sys.executable, "-c", LOGGING, "show", "a.wmcp", *flags]
    done = subprocess.run(line, capture_output=True, text=True)
    assert ("inspector.core: The page said \\x1b[2J" in done.stderr) == bool(flags)
    assert ("Traceback" in done.stderr) == bool(flags)
    assert "\x1b" not in done.stderr and "another library" not in done.stderr
    assert (done.returncode, done.stdout) == (3, "")

import asyncio
import json
import re
import shlex
import signal
import sys
from html import unescape

import pytest

from tests.check_reports.pages import CRASHING, PRELUDE, repair

PATIENT = ["--time", 150, "--timeout", 30]


async def test_a_bug_is_printed_with_a_command_that_fails_until_it_is_repaired(here, tmp_path):
    (page := tmp_path / "page.html").write_text(CRASHING)
    files = ["--html", "r.html", "--sarif", "r.sarif", "--junit", "out/r.xml", "--out", "my bugs"]
    done = await here("check", page.name, *PATIENT, *files)
    assert done.returncode == 1 and done.stdout.startswith("Checking page.html\nCalling every tool")
    assert done.stdout.count("Bug in total") == 1 and re.search(r"Source +page\.html:3:", done.stdout)
    assert all("tool-crashes" in (tmp_path / name).read_text() for name in files[1:6:2])
    words = shlex.split(re.search(r"Reproduce +webmcp-inspector (.*)", done.stdout)[1])
    assert (await here(*words)).returncode == 1
    repair(page)
    assert (await here(*words)).returncode == 0

    done = await here("check", page.name, *PATIENT, "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["passed"] and "Calling every tool" in done.stderr
    assert not (tmp_path / "found").exists()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--time 0", "above 0"),
        ("--time nan", "above 0"),
        ("--out page.html/found", "is not a folder"),
        ("--junit page.html/r.xml", "is not a folder"),
        ("--html r --sarif ./r", "named twice"),
        ("--html page.html", "named twice"),
        ("--record r.wmcp --junit r.wmcp", "named twice"),
        ("--out r --html r", "named twice"),
        ("--html .", "a folder"),
    ],
)
async def test_bad_input_is_refused_before_a_browser_starts(here, tmp_path, words, complaint):
    (tmp_path / "page.html").write_text(CRASHING)
    done = await here("check", "page.html", *words.split(), "--browser", "none")
    assert done.returncode == 2 and complaint in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a signal.")
async def test_ctrl_c_ends_it_without_a_verdict(tmp_path):
    (tmp_path / "page.html").write_text(f'{PRELUDE}tool("wait", () => new Promise(() => {{}}));</script>')
    words, pipe = ["-m", "inspector", "check", "page.html", "--html", "r.html"], asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, *words, cwd=tmp_path, stdout=pipe, stderr=pipe
    )
    assert (await process.stdout.readline()).startswith(b"Checking")
    process.send_signal(signal.SIGINT)
    _, errors = await process.communicate()
    assert (process.returncode, errors.strip()) == (130, b"The check was stopped, so there is no verdict.")
    assert not (tmp_path / "r.html").exists()


async def test_an_audits_page_reproduces_a_finding_of_several_steps(here, tmp_path):
    hints = "{annotations: {readOnlyHint: true}}"
    script = f'tool("total", () => count.textContent > 0 && window.cart.length, {hints})'
    button = "<button onclick='count.textContent++'>Add</button>"
    (tmp_path / "page.html").write_text(f"{PRELUDE}{script}</script>{button}")
    assert "goes with --probe" in (await here("audit", "page.html", "--press")).stderr
    done = await here("audit", "page.html", "--probe", "--press", "--html", "a.html", "--timeout", 30)
    html = (tmp_path / "a.html").read_text()
    assert done.returncode == 1 and "at page.html:3:" in done.stdout and "127.0.0.1" not in html + done.stdout
    scenario, line = map(
        unescape, re.findall(r'<pre class="inset whole[^>]*>(.*?)</pre>', html, re.DOTALL)[:2]
    )
    (tmp_path / line.split()[-1]).write_text(scenario)
    assert "click:" in scenario and (await here(*line.split()[1:])).returncode == 1

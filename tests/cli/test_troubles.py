"""What went wrong in the page stands beside its step, in the terminal and in every file."""

import json
from xml.etree import ElementTree

import pytest

from inspector.model.calls import STEP_FIELDS
from tests.troubled_page import BODY, SCRIPT, SETTLE, play

SCENARIO = f"""target: page.html
settle: {SETTLE}
steps:
  - click: "#throws"
  - click: "#fetches"
  - call: hire
  - call: slow
  - expect: {{state: {{ui.out: At last}}}}
"""


@pytest.fixture
def page(write_page):
    return write_page(BODY, SCRIPT, name="page.html")


async def test_call(here, page):
    done = await here("call", page, "redraw")
    assert done.returncode == 0 and done.stdout.splitlines()[0].endswith("· 1 error")
    assert "Error: No <b>luck</b>" in done.stdout and "warning: Careful" in done.stdout
    lines = (await here("call", page, "hire")).stdout.partition("\n\n")[2].splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        'ui.note "" → "Locker 12 is yours"',
        'ui.out "" → "Small print"',
        "ui.pad 20 buttons disabled",
    ]
    slow = (await here("call", page, "slow", "--settle", SETTLE)).stdout
    assert "· unsettled" in slow and "a timer of 2500 ms" in slow and "No change" not in slow


async def test_run_and_its_reports(here, page, tmp_path):
    (tmp_path / "s.yaml").write_text(SCENARIO)
    done = await here("run", "s.yaml", "--json", "--junit", "r.xml", "--html", "r.html")
    assert done.returncode == 0
    assert "! click #throws  1 error" in done.stderr and "✓ call hire" in done.stderr
    steps = throws, fetches, hire, slow, _ = json.loads(done.stdout)["scenarios"][0]["steps"]
    assert all(step.keys() >= STEP_FIELDS for step in steps)
    assert "No <b>luck" in throws["page_errors"][0]["message"]
    assert throws["console"] == [{"level": "log", "text": "About to draw"}]
    assert fetches["requests"][0]["status"] == 404 and len(fetches["interim"]) == 3
    assert hire["call"]["changes"][0]["path"] == "ui.note" and len(hire["call"]["changes"]) == 22
    assert not slow["settled"] and slow["pending"] and slow["late_changes"][0]["after"] == "At last"
    junit = ElementTree.parse(tmp_path / "r.xml")
    assert junit.find(".//failure") is None and "No <b>luck" in junit.findtext(".//system-err")
    html = (tmp_path / "r.html").read_text()
    assert "No &lt;b&gt;luck" in html and "20 buttons disabled" in html and "Went and came back" in html
    for text in (done.stderr, junit.findtext(".//system-out"), html):
        for words in ("2 errors" if text is html else "1 error", "→ 404", "About to draw", "a timer of 2500"):
            assert words in text
    assert "At last" in junit.findtext(".//system-out") and "Late, after" in html


async def test_show_and_the_redux_export(here, open_page, tmp_path):
    page = await open_page(BODY, SCRIPT, settle=SETTLE)
    numbers = await play(page)
    page.recording.save(tmp_path / "r.wmcp")
    text = " ".join((await here("show", "r.wmcp")).stdout.split())
    for words in (
        'result "drawn"',
        "click Throws 1 error uncaught",
        "click Leaves tools −redraw",
        'Went and came back: ui.door "open" → "closed" request GET',
        'Late, after the wait had ended: ui.out "Small print" → "At last"',
    ):
        assert words in text
    steps = json.loads((await here("show", "r.wmcp", "--json")).stdout)["steps"]
    assert all(step.keys() >= STEP_FIELDS for step in steps)
    thrown = steps[numbers["throws"] - 1]
    assert thrown["page_errors"] and thrown["status"] == "completed"
    await here("export", "r.wmcp", "--to", "redux", "-o", "r.json")
    assert "page_errors" in (tmp_path / "r.json").read_text()


async def test_a_message_loses_a_secret_that_is_learnt_after_it(here, write_page, tmp_path):
    body = """<button id=a onclick="console.error('saw open-sesame')">A</button><input id=b type=password>"""
    write_page(body, "tool('t', () => 1)", name="page.html")
    steps = [{"click": "#a"}, {"fill": "#b", "value": "open-sesame"}]
    (tmp_path / "s.json").write_text(json.dumps({"target": "page.html", "steps": steps}))
    done = await here("run", "s.json", "--json")
    assert "saw [redacted]" in done.stderr and "saw open-sesame" not in done.stdout + done.stderr

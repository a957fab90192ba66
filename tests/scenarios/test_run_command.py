import json
import subprocess
import sys
from contextlib import suppress
from xml.etree import ElementTree

import psutil

from inspector import Recording
from inspector.analysis.step_effects import calls_in
from inspector.targets.resolve import serve
from tests.cli.test_commands import closed_port

HEAD = "target: page.html\nstate: window.model\ntimeout: 30\n"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>]]>[bold]"
HOSTILE = f"{MARKUP}\x1b]0;title\x07\x1b[2J"


async def test_a_suite_runs_in_clean_contexts_and_reports_as_json(here, write, counter, tmp_path):
    counter(script="tool('visit', () => ({visits: localStorage.n = -~localStorage.n, r: Math.random()}))")
    for name in "abc":
        write(f"{HEAD}seed: 1\nsteps: [{{call: visit, expect: {{result: {{visits: 1}}}}}}]", f"{name}.yaml")
    # One address for all three, so that only the context keeps their storage apart.
    with serve(str(tmp_path / "page.html")) as url:
        done = await here("run", ".", "--jobs", "2", "--json", "--target", url)
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"]) == (0, True), done.stderr
    assert [scenario["name"] for scenario in report["scenarios"]] == ["a", "b", "c"]
    assert len({scenario["steps"][0]["call"]["result"]["r"] for scenario in report["scenarios"]}) == 1
    assert report["coverage"][0]["tools"] == {"covered": ["visit"], "missed": ["add", "echo", "never"]}
    assert "[3/3]" in done.stderr and not (tmp_path / "webmcp-results").exists()


async def test_a_check_finds_a_target_that_is_not_there(here, write, counter, monkeypatch):
    monkeypatch.setenv("KEY", "open-sesame")
    write("target: page.html?key=${env.KEY}\nsteps: [{call: add}]", "a.yaml")
    write("target: demo:stor\nsteps: [{call: add}]", "b.yaml")
    done = await here("run", ".", "--check")
    assert done.returncode == 2 and "a.yaml: target: 'page.html?key=[redacted]' is not" in done.stderr
    assert "b.yaml: target: There is no demo 'stor'" in done.stderr
    counter()
    assert (await here("run", "a.yaml", "--check")).returncode == 0


async def test_every_file_is_checked_before_a_browser_starts(here, write):
    write(f"{HEAD}steps: [{{call: add}}]", "a.yaml")
    write(f"{HEAD}steps: [{{cal: add}}]", "b.yaml")
    write('{"steps": [\n{"call": "add", "args": {"n": "${x}"}}]}', "c.json")
    done = await here("run", ".", "--browser", "no-such-browser")
    assert (done.returncode, done.stdout) == (2, "")
    assert "b.yaml:4: Unknown key 'cal'" in done.stderr and "c.json:2: " in done.stderr


async def test_what_a_page_says_stays_text_in_every_report(here, write, counter, tmp_path, plain_browser):
    text = json.dumps(HOSTILE).replace("</", "<\\/")
    counter(
        script=f"""tool('fail', () => {{ model[{text}] = {text}; throw new Error({text}); }},
            {{description: {text}}});
        tool('say', () => {text}); try {{ tool({text}, () => 1).catch(() => {{}}); }} catch {{}}"""
    )
    steps = [{"call": "say", "caption": HOSTILE}, {"call": "fail"}, {"call": HOSTILE}]
    write(f"{HEAD}name: {json.dumps(HOSTILE)}\nsteps: {json.dumps(steps)}", "a.yaml")
    write(f"target: localhost:{closed_port()}\nsteps: [{{call: add}}]", "b.yaml")
    write("target: demo:store\ntimeout: 30\nsteps: [{call: view_cart}]", "c.yaml")
    done = await here("run", ".", "--junit", "out/junit.xml", "--html", "out/report.html")
    assert done.returncode == 3
    assert f"{MARKUP}\\x1b]0;title\\x07" in done.stdout and "\x1b" not in done.stdout + done.stderr

    suites = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert [suites.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert MARKUP in suites.find(".//failure").text and MARKUP in suites.find(".//testcase").get("name")

    page = await plain_browser.new_page()
    await page.goto((tmp_path / "out/report.html").as_uri())
    assert await page.locator("img, script").count() == 0
    assert await page.inner_text("h1") == "2 of 3 scenarios failed"
    assert MARKUP in await page.inner_text(".step .problem")
    assert "confirmation" in await page.inner_text(
        ".site:has-text('demo:store') details:has-text('never visited')"
    )
    recording = tmp_path / "out" / await page.get_attribute("a", "href")
    await page.close()
    with Recording.open(recording) as kept:
        assert [call.outcome for call in calls_in(kept)] == ["completed", "failed"]
    assert len(list((tmp_path / "webmcp-results").iterdir())) == 1


def test_after_kill_9_the_recording_has_every_step_that_was_reported(write, counter, tmp_path):
    counter()
    write(f"{HEAD}steps:\n" + "- {call: add}\n- {click: '#more'}\n" * 200 + "- {call: never}")
    line = [sys.executable, "-m", "inspector", "run", "s.yaml"]
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, encoding="utf-8") as process:
        reported = [process.stderr.readline() for _ in range(7)]
        helpers = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for helper in helpers:
            with suppress(psutil.NoSuchProcess):
                helper.kill()
        reported += process.stderr.readlines()
    count = sum("s.yaml:" in line for line in reported)
    with Recording.open(tmp_path / "webmcp-results/s.wmcp") as recording:
        assert 7 <= count <= sum(step.actor != "page" for step in recording.steps()) < 400
        assert recording.latest.state["app"]["count"] >= count

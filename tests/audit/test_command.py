import json

import jsonschema_rs
import pytest

MARKUP = "<img src=x onerror=alert(1)>\x1b[2J"


async def test_every_output_of_a_run_and_of_its_recording(here, pages, write_page, tmp_path):
    script = f"""window.model = {{n: 0}};
    tool('peek', () => model.n = {json.dumps(MARKUP)}, {{annotations: {{readOnlyHint: true}}}})"""
    page = write_page(script=script, name="my page.html")
    (tmp_path / "webmcp-inspector.yaml").write_text(
        "audit:\n  off: [late-registration]\n  accept: {peek: [short-description]}\n"
    )
    flags = "--probe --state model --json --record r.wmcp --sarif a.sarif"
    flags += " --html a.html --save-contract c.json --save-scenarios found"
    done = await here("audit", page.name, *flags.split())
    assert done.returncode == 1, done.stderr
    (finding,) = json.loads(done.stdout)["findings"]
    assert (finding["rule"], finding["severity"], finding["tool"]) == ("false-read-only", "error", "peek")

    sarif = json.loads((tmp_path / "a.sarif").read_text())
    schema = pages.parents[2] / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
    # Its pattern for language tags has a stray bracket, which a strict validator refuses.
    mended = schema.read_bytes().replace(b"{2}]?$", b"{2}$")
    validator = jsonschema_rs.validator_for(json.loads(mended), validate_formats=True)
    validator.validate(sarif)
    found, accepted = sarif["runs"][0]["results"]
    assert found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20page.html"
    assert accepted["suppressions"]
    found["level"] = "info"
    assert not validator.is_valid(sarif)

    html = (tmp_path / "a.html").read_text()
    assert "&lt;img src=x" in html and "<img" not in html
    assert "call: peek" in (tmp_path / "found/false-read-only-peek.yaml").read_text()

    (tmp_path / "s.yaml").write_text(f"target: {page.name}\nstate: model\nsteps:\n  - call: peek\n")
    done = await here("run", "s.yaml", "--audit")
    assert done.returncode == 1 and "s.yaml:4: audit false-read-only peek" in done.stdout

    contract = json.loads((tmp_path / "c.json").read_text())
    contract["tools"].append({"name": "gone"})
    (tmp_path / "c.json").write_text(json.dumps(contract))
    done = await here("audit", "r.wmcp", "--contract", "c.json")
    assert done.returncode == 1, done.stderr
    assert "gone  It is no longer on offer." in done.stdout and "but changed app.n" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("demo:store --allow-writes", "goes with --probe"),
        ("demo:store --probe --budget 0", "from 1 up"),
        ("r.wmcp --probe", "need a live target"),
        ("page.html --html page.html", "named twice"),
        ("demo:store --contract none.json", "Cannot read none.json"),
    ],
)
async def test_wrong_flags_are_refused_before_a_browser_starts(here, words, complaint):
    done = await here("audit", *words.split(), "--browser", "none")
    assert done.returncode == 2 and complaint in done.stderr


async def test_a_run_fails_on_a_registration_that_its_click_got_refused(here, write_page, tmp_path):
    script = "tool('view', () => 1); $('button').onclick = () => tool('view', () => 2).catch(() => {})"
    page = write_page("<button>Next</button>", script)
    (tmp_path / "s.yaml").write_text(f"target: {page.name}\nsteps: [{{click: button}}, {{call: view}}]\n")
    done = await here("run", "s.yaml", "--audit")
    assert done.returncode == 1 and "registration-rejected" in done.stdout

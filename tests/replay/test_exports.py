import ast
import asyncio
import json
import sys

import pytest

from inspector.cli.main import main
from inspector.model import events
from inspector.model.changes import Change
from inspector.model.tools import Tool
from inspector.recording.reader import Recording, RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.scenarios.loading import load_scenario
from tests import troubled_page

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!--\x1b[2J\n'''${env.HOME}\u2028"


def export(recording, path, *flags):
    assert main(["export", str(recording), "-o", str(path), *flags]) == 0
    return path


def counting(path, steps):
    """A large state, of which each step changes one number."""
    with Recorder(path, RecordingInfo(target="demo:none")) as recorder:
        state = {"count": 0, "padding": "x" * 50_000}
        recorder.append(events.Transition(changes=[Change(segments=("app",), after=state)]))
        for count in range(steps):
            step = recorder.append(events.Gesture(gesture="click", selector="#add"))
            change = Change(segments=("app", "count"), before=count, after=count + 1)
            recorder.append(events.Transition(changes=[change]), step)
    return path


@pytest.fixture
def hostile(tmp_path):
    path = tmp_path / "hostile.wmcp"
    with Recorder(path, RecordingInfo(target=f"http://localhost/{MARKUP}")) as recorder:
        recorder.append(events.Navigated(url=MARKUP, api="native"))
        recorder.append(events.ToolsChanged(added=[Tool(name=MARKUP, description=MARKUP)]), 1)
        step = recorder.append(events.CallStarted(tool=MARKUP, args={MARKUP: MARKUP}))
        changes = [Change(segments=(root,), after={MARKUP: MARKUP}) for root in ("app", "ui")]
        changes.append(Change(segments=("app", "__proto__"), after={"polluted": 1}))
        ended = events.CallEnded(outcome="rejected", result=MARKUP, ms=1)
        for event in (events.Transition(changes=changes), ended, events.Note(text=MARKUP)):
            recorder.append(event, step)
    return path


@pytest.fixture
async def viewer(plain_browser):
    """`await viewer(path)` opens a page that may raise no error and ask for no other file."""
    page, trouble = await plain_browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

    async def show(path, step=1):
        await page.goto(f"{path.as_uri()}#{step}")
        return page

    yield show
    await page.close()
    assert trouble == []


async def test_a_reviewer_steps_through_the_html(checkout, tmp_path, viewer, capsys):
    path = export(checkout, tmp_path / "run.html")
    assert "Hidden: app.checkout.address.city" in capsys.readouterr().err
    assert "ada@example.test" not in path.read_text()
    page = await viewer(path)
    for key in ("End", "Home", "ArrowRight", "ArrowRight", "ArrowRight"):
        await page.keyboard.press(key)
    assert await page.inner_text(".note") == "The total should follow."
    assert (await page.inner_text(".change:has-text('app.cart.total')")).split()[1:] == ["4900", "→", "9800"]
    assert "$98.00" in await page.inner_text(".outline .changed:has-text('order-total')")
    await page.keyboard.press("ArrowLeft")
    for key, shown in (("2", "4900"), ("3", "begin_checkout"), ("4", '"$49.00"')):
        await page.keyboard.press(key)
        assert shown in await page.inner_text(".panel")
    background = "getComputedStyle(document.body).backgroundColor"
    light = await page.evaluate(background)
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate(background) != light


async def test_page_text_stays_text_in_the_html(hostile, tmp_path, viewer):
    page = await viewer(export(hostile, tmp_path / "run.html"), 2)
    assert await page.text_content(".note") == MARKUP
    for key, shown in (("1", "<img src=x"), ("2", "__proto__"), ("3", "<img src=x")):
        await page.keyboard.press(key)
        assert shown in await page.inner_text(".panel")
        assert await page.locator("img").count() == 0
    assert await page.title() != "ran"
    await page.keyboard.press("Home")
    await page.keyboard.press("n")
    assert await page.inner_text(".title .status") == "rejected"


async def test_a_long_recording_makes_a_small_page_that_seeks(tmp_path, viewer):
    path = export(counting(tmp_path / "long.wmcp", 1200), tmp_path / "long.html")
    assert path.stat().st_size < 100_000 + 500 * 1200
    for step in (1201, 700, 3):
        page = await viewer(path, step)
        await page.wait_for_selector(f".counter:has-text('Step {step} of')")
        await page.keyboard.press("2")
        assert await page.inner_text(".panel .leaf:has-text('count') .value") == str(step - 1)


def test_pictures_are_left_out_unless_asked_for(tmp_path):
    with Recording.open(counting(tmp_path / "a.wmcp", 1)) as recording:
        recording.save(tmp_path / "b.wmcp", {2: b"a picture"})
    assert "YSBwaWN0dXJl" not in export(tmp_path / "b.wmcp", tmp_path / "b.html").read_text()
    assert "YSBwaWN0dXJl" in export(tmp_path / "b.wmcp", tmp_path / "b.html", "--pictures").read_text()


def test_page_text_stays_text_in_a_scenario_and_a_test(hostile, tmp_path):
    scenario = load_scenario(export(hostile, tmp_path / "run.yaml"))
    assert not scenario.variables
    assert [placed.step.call for placed in scenario.steps] == [MARKUP.replace("${", "$${")]
    tree = ast.parse(export(hostile, tmp_path / "test_run.py").read_text())
    called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    assert called == {"webmcp", "page.call", "page.real_result", "page.expect"}
    assert MARKUP in [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]


async def test_the_exported_tests_run(checkout, notes, checkout_secrets, notes_secrets, tmp_path):
    export(checkout, tmp_path / "test_checkout.py")
    sound = export(notes, tmp_path / "test_notes.py").read_text()
    (tmp_path / "test_wrong.py").write_text(sound.replace('["count"] == 1', '["count"] == 5'))
    (tmp_path / "webmcp-inspector.yaml").write_text("{timeout: 30, settle: 10}")
    others = [f"-pno:{plugin}" for plugin in ("pytest-qt", "hypothesispytest", "cacheprovider")]
    run = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "pytest", "-q", *others, cwd=tmp_path, stdout=asyncio.subprocess.PIPE
    )
    output = (await run.communicate())[0].decode()
    assert "1 failed, 2 passed" in output, output
    assert "assert 1 == 5" in output


def test_json_lines_and_redux_state(checkout, tmp_path):
    header, *lines = map(json.loads, export(checkout, tmp_path / "run.jsonl").read_text().splitlines())
    assert (header["kind"], header["target"], "seal" in header) == ("recording", "demo:store", False)
    clicked = [change for line in lines if line["actor"] == "human" for change in line.get("changes", [])]
    assert {"path": "app.cart.total", "before": 4900, "after": 9800} in clicked

    lifted = json.loads(export(checkout, tmp_path / "state.json", "--to", "redux").read_text())
    types = [lifted["actionsById"][str(number)]["action"]["type"] for number in lifted["stagedActionIds"]]
    states = [computed["state"] for computed in lifted["computedStates"]]
    assert types[0] == "@@INIT"
    assert len(states) == len(types) == lifted["nextActionId"] == lifted["currentStateIndex"] + 1
    assert states[types.index("agent/add_to_cart")]["app"]["cart"]["total"] == 4900
    with Recording.open(checkout) as recording:
        assert states[-1] == recording.latest.state


def test_nothing_is_lost_to_a_wrong_export(tmp_path, capsys):
    recording = counting(tmp_path / "a.wmcp", 1).rename(tmp_path / "recording")
    (tmp_path / "link").symlink_to(recording)
    (tmp_path / "kept.yaml").write_text("mine")
    before = recording.read_bytes()
    for output, flags, message in (
        ("recording", ["--to", "html"], "never takes the place"),
        ("link", ["--to", "html"], "never takes the place"),
        (".", ["--to", "html"], "is not a file"),
        ("kept.yaml", ["--to", "htm"], "Did you mean html?"),
        ("kept.yaml", ["--steps", "2-9"], "the recording has 2"),
        ("kept.yaml", ["--steps", "two"], "such as 4-9"),
        ("out.txt", [], "Choose a format"),
    ):
        assert main(["export", str(recording), "-o", str(tmp_path / output), *flags]) == 2
        assert message in capsys.readouterr().err
    assert (recording.read_bytes(), (tmp_path / "kept.yaml").read_text()) == (before, "mine")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept.yaml", "link", "recording"]


async def test_the_html_shows_what_went_wrong_and_folds_like_changes(open_page, tmp_path, viewer):
    live = await open_page(troubled_page.BODY, troubled_page.SCRIPT, settle=troubled_page.SETTLE)
    steps = await troubled_page.play(live)
    live.recording.save(tmp_path / "r.wmcp")
    path = export(tmp_path / "r.wmcp", tmp_path / "r.html")
    for name, place, words in (
        ("throws", ".about", "No <b>luck</b>"),
        ("fetches", ".title .status.bad", "1 error"),
        ("fetches", ".panel", "Went and came back"),
        ("slow", ".panel", "At last"),
        ("hire", ".panel", "20 buttons disabled"),
    ):
        page = await viewer(path, steps[name])
        await page.wait_for_selector(f".counter:has-text('Step {steps[name]} of')")
        assert words in await page.inner_text(place)
    await page.click("summary:has-text('20 buttons')")
    await page.wait_for_selector(".members .change:has-text('key-t')")

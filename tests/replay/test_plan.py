"""What a recording may and may not make a replay do. No browser starts here."""

import sqlite3
from contextlib import closing

import pytest

from inspector.cli.main import main
from inspector.model.errors import InputError
from inspector.model.events import CallEnded, CallStarted, Gesture, Navigated
from inspector.model.settings import Settings
from inspector.model.values import REDACTED
from inspector.recording.reader import Recording, RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.replay.plan import plan_replay

SITE = "http://127.0.0.1:9/"


@pytest.fixture
def written(tmp_path, monkeypatch):
    """`written(target, *steps, **settings)` is a recording from another machine."""
    monkeypatch.chdir(tmp_path)

    def write(target, *steps, own=False, **settings):
        path = tmp_path / "run.wmcp"
        with Recorder(path, RecordingInfo(target=str(target), settings=settings)) as recorder:
            recorder.append(Navigated(url=SITE, api="native"))
            for first, *rest in steps:
                number = recorder.append(first)
                for event in rest:
                    recorder.append(event, number)
        if not own:
            with closing(sqlite3.connect(path)) as database, database:
                database.execute("UPDATE info SET body = json_set(body, '$.seal', 'theirs')")
        return path

    return write


def plan_of(path, settings=None, **options):
    with Recording.open(path) as recording:
        return plan_replay(recording, settings, **options)


def typing(selector, text=REDACTED):
    return [Gesture(gesture="fill", selector=selector, value=text)]


def test_missing_secrets_are_named_before_any_browser_starts(written, capsys, monkeypatch):
    login = CallStarted(tool="log_in", args={"password": REDACTED})
    path = written(
        SITE,
        typing("#path", "ab"),
        typing("#path"),
        [login, CallEnded(outcome="rejected", ms=1)],
        [login, CallEnded(outcome="completed", ms=1)],
    )
    monkeypatch.setenv("WEBMCP_PASSWORD", "not it")
    assert main(["replay", str(path), "--browser", "no-such-browser"]) == 2
    named = [line.split()[0] for line in capsys.readouterr().err.splitlines()[1:]]
    assert named == ["WEBMCP_PATH", "WEBMCP_PASSWORD_2"]


def test_only_ones_own_recording_opens_a_local_file(written, write_page, tmp_path):
    page = write_page()
    for target in (page, page.name, page.as_uri(), tmp_path, ".", "~", f"{page.name}?x=http://a"):
        with pytest.raises(InputError, match="--target"):
            plan_of(written(target))
    assert plan_of(written(page), target=str(page)).target == str(page)
    assert plan_of(written(page, own=True)).target == str(page)
    assert plan_of(written("localhost:9")).target == "localhost:9"


def test_settings_that_name_a_program_or_a_file_are_dropped(written):
    claimed = {"browser": "a", "browser_args": ["b"], "profile": "c", "storage_state": "d", "connect": "e"}
    plan = plan_of(written(SITE, seed=4, **claimed))
    assert plan.settings.model_dump(exclude_defaults=True) == {"seed": 4}


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "javascript:1", "chrome://version", f"view-source:{SITE}"]
)
def test_it_goes_only_to_web_pages(written, url):
    with pytest.raises(InputError, match="only web pages"):
        plan_of(written(SITE, [Gesture(gesture="goto", value=url)]))


def test_a_strangers_script_does_not_meet_ones_logins_unasked(written, tmp_path):
    path = written(SITE, state="window.model")
    with pytest.raises(InputError, match=r"your logins: window\.model"):
        plan_of(path, Settings(profile=tmp_path))
    assert plan_of(path, Settings(profile=tmp_path, state="mine")).settings.state == "mine"


def test_a_dry_run_says_what_would_happen(written, capsys, monkeypatch):
    monkeypatch.setenv("WEBMCP_PIN", "123456")
    call = [CallStarted(tool="pay\x1b[2J", args={}), CallEnded(outcome="completed", ms=1)]
    elsewhere = [Gesture(gesture="goto", value="http://localhost:9/next")]
    assert (
        main(["replay", str(written(SITE, call, typing("#pin"), elsewhere, state="model")), "--dry-run"]) == 0
    )
    assert capsys.readouterr().out.splitlines() == [
        f"Opens: {SITE}",
        "Also goes to: http://localhost:9",
        "Runs in the page: model",
        "Makes 1 call: pay\\x1b[2J",
        "Acts as a person: 2 steps",
        "Sends the values of: WEBMCP_PIN",
    ]


def test_the_recording_is_not_recorded_over(written, capsys):
    path = written(SITE)
    before = path.read_bytes()
    assert main(["replay", str(path), "--record", path.name]) == 2
    assert path.read_bytes() == before

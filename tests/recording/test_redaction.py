import json
from itertools import pairwise
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.analysis.diff import diff
from inspector.model import events
from inspector.model.values import REDACTED, Secret
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.recording.redaction import Redactor
from tests.strategies import histories

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"
EMAIL = "ada+shop@example.test"


def transition(before, after):
    return events.Transition(changes=diff(before, after))


def bytes_beside(path):
    return b"".join(file.read_bytes() for file in path.parent.iterdir())


def test_a_frame_named_storage_is_not_storage():
    state = {"frames": {"storage": {"app": {"token": "review-481"}}}}
    assert Redactor().redact_state(state) == state


def test_other_secrets_that_nobody_named():
    state = {
        "storage": {"local": {"auth": {"token": "t0k3n"}}},
        "url": "http://localhost/?access_token=abcdef123&page=2",
        "ui": {"pin": Secret("123"), "text": f"Bearer {JWT} is yours"},
        "app": {"body": '{"password": "abc", "user": "ada"}'},
    }
    assert Redactor().redact_state(state) == {
        "storage": {"local": {"auth": {"token": REDACTED}}},
        "url": f"http://localhost/?access_token={REDACTED}&page=2",
        "ui": {"pin": REDACTED, "text": f"Bearer {REDACTED} is yours"},
        "app": {"body": json.dumps({"password": REDACTED, "user": "ada"})},
    }


def test_a_token_in_a_frames_storage_is_secret():
    state = {"frames": {"frame pay": {"storage": {"local": {"token": "t0k3n"}}}}}
    assert json.dumps(Redactor().redact_state(state)) == json.dumps(state).replace("t0k3n", REDACTED)


def test_a_change_inside_a_secret_shows_as_a_change_of_it():
    event = transition({"app": {"address": {"city": "Ely"}}}, {"app": {"address": {"city": "Rye"}}})
    (change,) = Redactor(["app.address"]).redact(event).changes
    assert change.as_json() == {"path": "app.address", "before": REDACTED, "after": REDACTED}


def test_a_value_that_turns_out_secret_leaves_the_file_its_journal_and_its_checkpoints(recorder):
    recorder.add_secret_paths(["app.email"])
    recorder.append(events.Gesture(gesture="fill", selector="#email", value=EMAIL[:10]))
    recorder.append(events.Gesture(gesture="goto", value=f"http://localhost/?to={quote(EMAIL, safe='')}"))
    recorder.append(transition({}, {"ui": {"text": f"Hello {EMAIL}", EMAIL: 1}, "app": {"n": 0}}))
    for count in range(2100):
        recorder.append(transition({"app": {"n": count}}, {"app": {"n": count + 1}}))
    recorder.commit()
    assert b"ada+shop" in bytes_beside(recorder.path)

    recorder.append(transition({"app": {}}, {"app": {"email": EMAIL}}))
    recorder.commit()
    assert b"ada+shop" not in bytes_beside(recorder.path)
    assert b"ada%2Bshop" not in bytes_beside(recorder.path)
    assert recorder.snapshot(2050).state["ui"] == {"text": f"Hello {REDACTED}", REDACTED: 1}
    assert recorder.info.hidden_paths == ["app.email"]


def test_a_path_named_late_hides_its_earlier_values(recorder):
    states = [{}, {"app": {"name": "Grace Hopper"}}, {"app": {"name": "Bo"}}]
    recorder.append(events.CallStarted(tool="rename", args={"to": "Grace Hopper"}))
    for before, after in pairwise(states):
        recorder.append(transition(before, after))
    recorder.add_secret_paths(["app.name"])
    recorder.commit()
    assert b"Hopper" not in bytes_beside(recorder.path)
    assert recorder.snapshot(3).state == recorder.latest.state == {"app": {"name": REDACTED}}


def test_a_secret_that_is_also_one_of_our_words_breaks_nothing(recorder):
    step = recorder.append(events.CallStarted(tool="login", args={"password": "completed"}))
    recorder.append(events.CallEnded(outcome="completed", ms=1), step)
    recorder.append(transition({}, {"storage": {"local": {"password": "storage"}}}))
    assert recorder.events_of(step)[1].outcome == "completed"
    assert recorder.snapshot(2).state == {"storage": {"local": {"password": REDACTED}}}


@settings(max_examples=60)
@given(histories(), st.sampled_from(["app.list", "app.list[*].a", "app..b", "app.list[*]", "app.other"]))
def test_redacted_changes_replay_to_the_redacted_state(states, path):
    with Recorder(None, RecordingInfo(), Redactor([path])) as recorder:
        for before, after in pairwise([{}, *states]):
            recorder.append(transition(before, after))
        assert recorder.snapshot().state == Redactor([path]).redact_state(states[-1])


@settings(max_examples=60)
@given(st.text('ab "\\/é😀+%&', min_size=4, max_size=12), st.permutations(range(4)))
def test_a_secret_is_nowhere_whenever_it_is_learned(middle, order):
    secret = f"Zq{middle}Qz"
    told = [
        events.CallStarted(tool="send", args={"to": [secret]}),
        events.ConsoleMessage(text=f"Cannot reach {json.dumps(secret, ensure_ascii=False)}"),
        events.Navigated(url=f"http://localhost/{quote(secret, safe='')}"),
        transition({}, {"app": {"who": secret}}),
    ]
    with Recorder(None, RecordingInfo(), Redactor(["app.who"])) as recorder:
        for index in order:
            recorder.append(told[index])
        assert "Zq" not in f"{list(recorder.entries())}{list(recorder.steps())}{recorder.latest}"


def test_a_secret_path_follows_its_store_when_a_second_one_appears():
    state = {"redux": {"shop": {"user": {"name": "Bo"}}, "chat": {}}}
    assert Redactor(["redux.user.name"]).redact_state(state)["redux"]["shop"] == {"user": {"name": REDACTED}}

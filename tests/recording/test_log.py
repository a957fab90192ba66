import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector import InputError, Recording
from inspector.analysis.diff import diff
from inspector.analysis.value_history import history_of
from inspector.model import events
from inspector.model.paths import value_at
from inspector.model.steps import StepFilter
from inspector.model.values import same_value
from inspector.recording import recorder as recorder_module
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.recording.signature import made_here
from tests.strategies import histories


def record(states):
    recorder = Recorder(None, RecordingInfo())
    for before, after in pairwise([{}, *states]):
        recorder.append(events.Transition(changes=diff(before, after)))
    return recorder


@settings(max_examples=40)
@given(histories(most_states=12))
def test_seeking_gives_each_steps_state_whatever_the_checkpoints(states):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder_module, "_EVENTS_PER_CHECKPOINT", 2)
        with record(states) as recording:
            for number, state in enumerate(states, 1):
                assert same_value(recording.snapshot(number).state, state)


@settings(max_examples=40)
@given(histories(), st.sampled_from([("app", "list", 0), ("app", "list", 1, "a"), ("app", "other")]))
def test_a_values_history_has_every_step_that_changed_it(states, segments):
    seen = [value_at(state, segments) for state in [{}, *states]]
    expected = [(step, a, b) for step, (a, b) in enumerate(pairwise(seen), 1) if not same_value(a, b)]
    with record(states) as recording:
        assert list(history_of(recording, segments)) == expected[::-1]


@settings(max_examples=40)
@given(
    st.lists(st.text("ab%_'", min_size=1, max_size=4), max_size=20),
    st.text("%_'", max_size=2),
    st.integers(1, 5),
)
def test_paging_skips_nothing_and_search_is_literal(names, text, page):
    with Recorder(None, RecordingInfo()) as recording:
        for name in names:
            recording.append(events.Gesture(gesture="press", value=name))
        paged = [
            step.label for first in range(1, len(names) + 1, page) for step in recording.steps(first, page)
        ]
        assert paged == [f"press {name}" for name in names]
        assert recording.find_steps(StepFilter(text=text)) == [
            n for n, name in enumerate(names, 1) if text in name
        ]


def test_a_value_that_the_page_keeps_changing_becomes_noise():
    with record(
        [{"ui": {"clock": tick}} for tick in range(6)] + [{"ui": {"clock": 6, "alert": "!"}}]
    ) as recording:
        assert [step.number for step in recording.steps() if step.noise] == [5, 6]


@pytest.fixture
def saved(recorder, tmp_path):
    for number in range(300):
        recorder.append(events.CallStarted(tool="count", args={"number": number}))
    recorder.add_picture(1, b"jpeg")
    (tmp_path / "sent").mkdir()
    recorder.save(tmp_path / "sent/copy.wmcp")
    return tmp_path / "sent/copy.wmcp"


def test_a_saved_copy_is_whole_and_has_pictures_only_when_asked(saved, recorder):
    with Recording.open(saved) as copy:
        assert (copy.step_count, copy.info.target, copy.picture(1)) == (300, "localhost:3000", None)
    recorder.save(saved, {2: b"live"}, {3: "Look here"})
    with Recording.open(saved) as copy:
        assert copy.step(3).note == copy.events_of(3)[-1].text == "Look here"
        assert (copy.picture(1), copy.picture(2)) == (b"jpeg", b"live")


def test_only_a_recording_made_by_this_user_bears_their_seal(saved, monkeypatch, tmp_path):
    with Recording.open(saved) as copy:
        info = copy.info
    assert made_here(info)
    assert not made_here(info.model_copy(update={"target": "/home"}))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "somebody else"))
    assert not made_here(info)


def alter(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged or truncated"),
        (lambda path: path.write_bytes(path.read_bytes()[:-10]), "damaged or truncated"),
        (lambda path: path.write_text("steps: []\n" * 50), "not a WebMCP Inspector recording"),
        (lambda path: path.write_text(""), "not a WebMCP Inspector recording"),
        (lambda path: alter(path, "PRAGMA application_id = 7"), "not a WebMCP Inspector recording"),
        (lambda path: alter(path, "PRAGMA user_version = 99"), "newer WebMCP Inspector"),
        (lambda path: alter(path, "DROP TABLE info; CREATE VIEW info AS SELECT 1"), "not a WebMCP Inspector"),
        (lambda path: alter(path, "UPDATE events SET body = '{'"), "damaged or truncated"),
    ],
)
def test_a_bad_file_gets_a_clear_message_and_is_left_untouched(saved, spoil, message):
    spoil(saved)
    before = saved.read_bytes()
    with pytest.raises(InputError, match=message), Recording.open(saved) as recording:
        recording.snapshot()
    assert [(file, file.read_bytes()) for file in saved.parent.iterdir()] == [(saved, before)]


def test_recording_never_overwrites_another_kind_of_file(tmp_path):
    (tmp_path / "index.html").write_text("<p>Mine")
    with pytest.raises(InputError, match="not overwritten"):
        Recorder(tmp_path / "index.html", RecordingInfo())
    assert (tmp_path / "index.html").read_text() == "<p>Mine"


def test_an_earlier_recording_is_replaced_only_by_one_that_has_steps(tmp_path):
    path = tmp_path / "run.wmcp"
    for target, opens, kept in (("first", True, "first"), ("typo", False, "first"), ("third", True, "third")):
        with Recorder(path, RecordingInfo(target=target)) as recorder:
            if opens:
                recorder.append(events.Gesture(gesture="reload"))
        with Recording.open(path) as recording:
            assert (recording.info.target, list(tmp_path.iterdir())) == (kept, [path])

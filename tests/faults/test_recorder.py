import pytest

from inspector import Recording, SetupError
from inspector.model import events
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder
from tests.faults.support import full_disk


def test_a_disk_that_is_full_from_the_start_costs_no_earlier_recording(tmp_path):
    path = tmp_path / "run.wmcp"
    with Recorder(path, RecordingInfo(target="earlier")) as recorder:
        recorder.append(events.Gesture(gesture="reload"))
    for room in (5000, 40_000):
        with full_disk(path, room), pytest.raises(SetupError, match="disk is full"):
            Recorder(path, RecordingInfo())
        with Recording.open(path) as recording:
            assert (recording.info.target, list(tmp_path.iterdir())) == ("earlier", [path])


def test_what_was_held_back_is_written_once_and_without_its_secrets(tmp_path):
    path = tmp_path / "run.wmcp"
    with Recorder(path, RecordingInfo()) as recorder:
        recorder.append(events.Gesture(gesture="press", value="open-sesame"))
        recorder.commit()
        with full_disk(path):
            for args in ({"hint": "open-sesame"}, {"password": "open-sesame"}):
                recorder.add_picture(recorder.append(events.CallStarted(tool="enter", args=args)), b"jpeg")
                with pytest.raises(SetupError, match="whole up to step 1"):
                    recorder.commit()
        recorder.commit()
        assert not any(b"open-sesame" in file.read_bytes() for file in tmp_path.iterdir())
    with Recording.open(path) as recording:
        assert (sum(each.steps for each in recording.activity()), recording.picture(3)) == (3, b"jpeg")

import pytest

from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder


@pytest.fixture
def recorder(tmp_path):
    with Recorder(tmp_path / "run.wmcp", RecordingInfo(target="localhost:3000")) as recorder:
        yield recorder

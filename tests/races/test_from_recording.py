import pytest

from inspector import Settings
from inspector.model import events
from inspector.model.tools import Tool
from inspector.races.from_recording import race_in
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder

URL = "http://localhost:3000/"


@pytest.mark.parametrize("arrival", ["reload", "goto"])
def test_getting_to_the_page_is_setup_and_no_lanes_step(arrival):
    with Recorder(None, RecordingInfo(target=URL)) as recording:
        load = recording.append(events.Navigated(url=URL, api="native"))
        recording.append(events.ToolsChanged(added=[Tool(id=1, name="approve")]), load)
        recording.append(events.Gesture(gesture=arrival, value=f"{URL}expenses"))
        call = recording.append(events.CallStarted(tool="approve", args={}, tool_id=1))
        recording.append(events.CallEnded(outcome="completed", ms=1), call)
        recording.append(events.Gesture(gesture="click", selector="#save"))
        recording.commit()
        race, _ = race_in(recording, Settings())
    assert len(race.steps) == 1
    assert [[each.step.label for each in steps.values()] for steps in race.lanes.values()] == [
        ["call approve"],
        ["click #save"],
    ]

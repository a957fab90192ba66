from pathlib import Path

from inspector import Recording
from inspector.analysis.step_effects import calls_in


def test_a_recording_of_format_1_opens_whole():
    with Recording.open(Path(__file__).parents[1] / "samples/recording-1.wmcp") as recording:
        kinds = {entry.event.kind for entry in recording.entries()}
        assert kinds >= {"call", "gesture", "transition", "tools", "parity", "request", "message", "note"}
        assert [(call.tool, call.outcome) for call in calls_in(recording)] == [
            ("add_to_cart", "completed"),
            ("place_order", "rejected"),
            ("request_consultation", "completed"),
        ]
        assert (recording.step(2).mismatch, recording.step(2).note) == (True, "The total goes stale here.")
        app = recording.snapshot().state["app"]
        assert (app["cart"]["total"], app["checkout"]["email"]) == (4900, "[redacted]")

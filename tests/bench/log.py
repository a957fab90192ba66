"""Opening and seeking in a long recording."""

import tracemalloc
from pathlib import Path

from inspector import Change, Recording
from inspector.model.events import Transition
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder
from tests.bench.measure import SCRATCH, in_turns, report

EVENTS_PER_STEP = 10


def written(events):
    with Recorder(Path(SCRATCH.name, f"{events}.wmcp"), RecordingInfo()) as recorder:
        step = recorder.append(Transition(changes=[Change(segments=("app",), after={"n": 0})]))
        for count in range(1, events):
            change = Change(segments=("app", "n"), before=count - 1, after=count)
            step = recorder.append(Transition(changes=[change]), step if count % EVENTS_PER_STEP else None)
            if count % 1000 == 0:
                recorder.commit()
    return recorder.path


async def open_and_seek(path):
    with Recording.open(path) as recording:
        recording.activity()
        # Each seek lies as far past a checkpoint in the one recording as in the other.
        for part in (2, 5, 10):
            step = recording.step_count // part + 100
            assert recording.snapshot(step).state["app"]["n"] == step * EVENTS_PER_STEP - 1
            assert len(list(recording.steps(step, 50))) == 50


async def peak_kilobytes(path):
    tracemalloc.start()
    await open_and_seek(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1000


async def long_log():
    long, short = written(1_000_000), written(100_000)
    taken = await in_turns(lambda: open_and_seek(long), lambda: open_and_seek(short), each=2)
    report("opening and seeking in 1,000,000 events, against 100,000", *taken, 1.5)
    report(
        "the same, Python's peak memory", await peak_kilobytes(long), await peak_kilobytes(short), 1.5, "kB"
    )

"""One replay: a frozen copy of the recording, and the new run beside it."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from inspector.gui import user_data
from inspector.gui.replay.run_pane import RecordedRun
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InspectorError
from inspector.recording.reader import Recording
from inspector.replay.plan import Plan
from inspector.replay.recorded_actions import actions_of
from inspector.replay.report import ReplayReport, StepPair
from inspector.replay.runner import inspector_for, replay
from inspector.replay.secret_inputs import SecretInputs


class ReplaySession:
    def __init__(self, recorded: RecordedRun, resources: ExitStack) -> None:
        self.recorded = recorded
        self.replayed: RecordedRun | None = None
        # By recorded step. All are there from the start, and each is replaced as it is compared.
        self.pairs: dict[int, StepPair] = {}
        self.compared: set[int] = set()
        self.report: ReplayReport | None = None
        self.error = ""
        self._resources = resources

    @staticmethod
    async def of_selection(context: WindowContext) -> "ReplaySession":
        """A live recording goes on growing, and what was confirmed must be what runs."""
        pictures = dict(context.selection.live_pictures)
        with ExitStack() as resources:
            copy = Path(resources.enter_context(TemporaryDirectory()), "recorded.wmcp")
            await context.read(lambda recording: recording.save(copy, {}))
            return ReplaySession(
                RecordedRun(resources.enter_context(Recording.open(copy)), pictures), resources.pop_all()
            )

    def variables(self, target: str | None) -> Mapping[str, str]:
        recording = self.recorded.recording
        secrets = SecretInputs("" if target else recording.info.target, actions_of(recording))
        return {name: purpose for name, (_, purpose) in secrets.variables.items()}

    async def run(self, plan: Plan, changed: Callable[[], None], *, keep_going: bool) -> None:
        def note(pair: StepPair) -> None:
            self.pairs[pair.recorded.number] = pair
            self.compared.add(pair.recorded.number)
            changed()

        numbers = [1, *(action.step for action in plan.actions)]
        self.pairs = {number: StepPair(recorded=plan.recording.step(number)) for number in numbers}
        path = user_data.new_recording_path(plan.target)
        try:
            inspector = inspector_for(plan, path)
            inspector.view.watch(lambda _: changed())
            self.replayed = RecordedRun(inspector.recording, inspector.view.pictures)
            try:
                await inspector.open()
                report = await replay(plan, inspector, keep_going=keep_going, progress=note)
                self.pairs = {pair.recorded.number: pair for pair in report.pairs}
                self.report = report
            finally:
                self.replayed = None
                await asyncio.shield(inspector.close())
                reopened = self._resources.enter_context(Recording.open(path))
                self.replayed = RecordedRun(reopened, inspector.view.pictures)
        except InspectorError as error:
            self.error = str(error)

    def close(self) -> None:
        self._resources.close()

"""Ties a run to the page's recording."""

from inspector.agents.loop.agent import AgentListener
from inspector.agents.loop.model_endpoint import Endpoint
from inspector.agents.loop.transcript import Attempt, Turn
from inspector.core.inspector import Inspector
from inspector.exports.evals import PROMPT_NOTE
from inspector.model.events import Note


class RecordingNotes(AgentListener):
    """Keeps the key out of the recording, and notes each prompt on the first call that it leads to."""

    def __init__(self, inspector: Inspector, endpoint: Endpoint) -> None:
        self.recording = inspector.recording
        self.prompt = ""
        if endpoint.key:
            self.recording.redactor.learn(endpoint.key)

    def replied(self, turn: Turn) -> None:
        # A call that is never made may hold a password too. From here on, it is known as one.
        for attempt in turn.attempts:
            self.recording.redactor.redact_value(attempt.arguments)

    def attempted(self, attempt: Attempt) -> None:
        if attempt.call and self.prompt:
            self.recording.append(Note(text=PROMPT_NOTE + self.prompt), attempt.call.step)
            self.recording.commit()
            self.prompt = ""

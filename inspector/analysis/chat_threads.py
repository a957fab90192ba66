"""The conversations in a recording, each message with the step that brought it."""

from dataclasses import dataclass, field
from itertools import islice

from inspector.model import events
from inspector.recording.reader import Recording


@dataclass(eq=False)
class Message:
    thread: int
    actor: str
    step: int
    time: float
    # The app's name for the transition that added it.
    action: str | None
    # Each wording that it has had, by step.
    texts: dict[int, str] = field(default_factory=dict)

    def text_at(self, step: int) -> str:
        return _latest(self.texts, step) or self.texts[self.step]


@dataclass(eq=False)
class Thread:
    number: int
    id: str = ""
    title: str = ""
    statuses: dict[int, str] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.title or self.id

    def status_at(self, step: int) -> str:
        return _latest(self.statuses, step)


def _latest(by_step: dict[int, str], step: int) -> str:
    return next((text for number, text in reversed(by_step.items()) if number <= step), "")


class Conversations:
    """`advance` reads only what is new since the last time."""

    def __init__(self, recording: Recording) -> None:
        self.threads: dict[int, Thread] = {}
        # Of every thread, in order of time.
        self.messages: list[Message] = []
        self.position = 0
        self._recording = recording
        self._by_number: dict[int, Message] = {}

    def advance(self, limit: int | None = None) -> int:
        """Reads up to `limit` more events, and returns how many there were."""
        entries = list(islice(self._recording.entries(("thread", "message"), after=self.position), limit))
        for self.position, step, time, event in entries:
            if isinstance(event, events.ThreadDeclared):
                thread = self._thread(event.number)
                thread.id, thread.title, thread.statuses[step] = event.id, event.title, event.status
            elif isinstance(event, events.MessagePosted):
                if event.number not in self._by_number:
                    message = Message(event.thread, event.actor, step, time, event.action)
                    self._by_number[event.number] = message
                    self._thread(event.thread).messages.append(message)
                    self.messages.append(message)
                self._by_number[event.number].texts[step] = event.text
        return len(entries)

    def _thread(self, number: int) -> Thread:
        return self.threads.setdefault(number, Thread(number))


def threads_in(recording: Recording) -> list[Thread]:
    conversations = Conversations(recording)
    conversations.advance()
    return list(conversations.threads.values())

"""Keeps the conversations of whichever recording is selected read up to date."""

from inspector.analysis.chat_threads import Conversations
from inspector.gui.selection import Selection

_EVENTS_PER_READ = 2000


class ThreadReader:
    def __init__(self, selection: Selection) -> None:
        self.conversations: Conversations | None = None
        self._selection = selection
        self._epoch = -1

    def read_on(self) -> bool:
        """Takes in a bounded part of what is new, and returns whether there may be more."""
        recording, epoch = self._selection.recording, self._selection.epoch
        if epoch != self._epoch:
            self._epoch, self.conversations = epoch, None if recording is None else Conversations(recording)
        return (
            self.conversations is not None
            and self.conversations.advance(_EVENTS_PER_READ) == _EVENTS_PER_READ
        )

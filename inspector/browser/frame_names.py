"""Gives each frame a readable name that no other has, and that it keeps as it navigates."""

import re

_LONGEST_FRAME_NAME = 40


class FrameNames:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self.parents: dict[str, str] = {}

    def assign(self, frame_id: str, wanted: str) -> str:
        if frame_id not in self._names:
            wanted = re.sub(r"\s+", " ", wanted)[:_LONGEST_FRAME_NAME].rstrip()
            taken = set(self._names.values())
            candidates = (wanted if n == 1 else f"{wanted} {n}" for n in range(1, len(taken) + 2))
            self._names[frame_id] = next(name for name in candidates if name not in taken)
        return self._names[frame_id]

    def release_if_blank(self, frame_id: str) -> bool:
        blank = re.fullmatch(r"frame blank( \d+)?", self._names.get(frame_id, "")) is not None
        if blank:
            self.release(frame_id)
        return blank

    def release(self, frame_id: str) -> None:
        self._names.pop(frame_id, None)

    def inside(self, frame_id: str) -> list[str]:
        return [child for child, parent in self.parents.items() if parent == frame_id]

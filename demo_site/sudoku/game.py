"""The game with no browser. src/puzzle.ts makes the same puzzle from the same seed."""

import random
from pathlib import Path
from typing import Any

from inspector import ManifestApp

MANIFEST = Path(__file__).with_name("manifest.yaml")
_MODULUS = 2**31 - 1

Grid = list[list[int]]


def clash(grid: Grid, row: int, col: int, digit: int) -> str | None:
    groups = {
        "row": [(row, c) for c in range(9)],
        "column": [(r, col) for r in range(9)],
        "box": [(row - row % 3 + at // 3, col - col % 3 + at % 3) for at in range(9)],
    }
    for name, cells in groups.items():
        if any(grid[r][c] == digit for r, c in cells if (r, c) != (row, col)):
            return name
    return None


def generate(seed: int) -> Grid:
    def shuffled(count: int) -> list[int]:
        nonlocal seed
        left, taken = list(range(count)), []
        while left:
            seed = seed * 48271 % _MODULUS
            taken.append(left.pop(seed % len(left)))
        return taken

    rows, cols = ([band * 3 + line for band in shuffled(3) for line in shuffled(3)] for _ in range(2))
    digits = shuffled(9)
    grid = [[digits[(r * 3 + r // 3 + c) % 9] + 1 for c in cols] for r in rows]
    # A cell is emptied only while the others force its digit, which keeps the solution unique.
    for cell in shuffled(81):
        row, col = divmod(cell, 9)
        if sum(not clash(grid, row, col, digit) for digit in range(1, 10)) == 1:
            grid[row][col] = 0
    return grid


class Game:
    def __init__(self) -> None:
        self.new_puzzle(0)
        handlers: dict[str, Any] = {
            "placeNumber": self.place,
            "clearCell": lambda row, col: self.place(row, col, 0),
            "newPuzzle": self.new_puzzle,
        }
        self.app = ManifestApp(MANIFEST, state=self.state, handlers=handlers)

    def state(self) -> dict[str, Any]:
        return {"currentPuzzle": self.board, "clues": self.clues, **self._progress()}

    def new_puzzle(self, seed: int) -> dict[str, Any]:
        self.clues = generate(seed or random.randrange(1, _MODULUS))
        self.board = [list(row) for row in self.clues]
        return self._progress()

    def place(self, row: int, col: int, digit: int) -> dict[str, Any]:
        if self.clues[row][col]:
            return {"ok": False, "code": "CLUE", "error": "That cell holds a clue."}
        if digit and (place := clash(self.board, row, col, digit)):
            return {"ok": False, "code": "CLASH", "error": f"That {place} already holds {digit}."}
        self.board[row][col] = digit
        return self._progress()

    def _progress(self) -> dict[str, Any]:
        empty = sum(row.count(0) for row in self.board)
        return {"emptyCells": empty, "solved": not empty}

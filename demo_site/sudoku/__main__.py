"""Sudoku in a terminal: `python -m demo_site.sudoku`."""

import sys
import threading
from contextlib import suppress

from demo_site.sudoku.game import MANIFEST, Game, Grid

_HELP = "Type ROW COL DIGIT, such as `0 4 7`. Ctrl-C ends the game."


def draw(board: Grid) -> str:
    lines = ["    0 1 2   3 4 5   6 7 8"]
    for number, row in enumerate(board):
        boxes = (" ".join(str(digit or ".") for digit in row[at : at + 3]) for at in (0, 3, 6))
        lines += ["  +-------+-------+-------+"] if number % 3 == 0 else []
        lines += [f"{number} | {' | '.join(boxes)} |"]
    return "\n".join([*lines, lines[1]])


def main() -> None:
    game = Game()

    def show(actor: str, action: str, result: dict[str, object]) -> None:
        verdict = result.get("error") or f"{result['emptyCells']} to go"
        print(f"\n{draw(game.board)}\n{actor}: {action}: {verdict}", flush=True)

    game.app.subscribe(show)
    with game.app, suppress(KeyboardInterrupt):
        print(f"{draw(game.board)}\n{_HELP}\nTo let an agent in: webmcp-inspector mcp {MANIFEST}", flush=True)
        for line in sys.stdin:
            words = line.replace(",", " ").split()
            if len(words) == 3 and all(map(str.isdecimal, words)):
                game.app.perform(
                    "placeNumber", dict(zip(("row", "col", "digit"), map(int, words), strict=True))
                )
            elif words:
                print(_HELP, flush=True)
        # With no terminal, it plays on for agents.
        threading.Event().wait()


if __name__ == "__main__":
    main()

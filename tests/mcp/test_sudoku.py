"""A solver that speaks only MCP, and knows only the manifest and the state."""

import asyncio

from demo_site.sudoku.game import MANIFEST, Game, generate
from inspector import Inspector
from tests.manifest.support import SAMPLE, Counter
from tests.mcp.support import ask, serving, tools_of

DIGITS = set(range(1, 10))


def candidates(board, row, col):
    box = {board[row // 3 * 3 + r][col // 3 * 3 + c] for r in range(3) for c in range(3)}
    return DIGITS - set(board[row]) - {line[col] for line in board} - box


def solutions(board):
    empty = [(r, c) for r in range(9) for c in range(9) if not board[r][c]]
    if not empty:
        yield [list(row) for row in board]
        return
    row, col = min(empty, key=lambda cell: len(candidates(board, *cell)))
    for digit in candidates(board, row, col):
        board[row][col] = digit
        yield from solutions(board)
    board[row][col] = 0


async def solve(client, between=lambda number: None, **app):
    """Returns the solution and how many moves it took."""
    has_hub = "invoke_action" in await tools_of(client)
    manifest, state = await ask(client, "get_manifest", **app), await ask(client, "get_state", **app)
    manifest, state = manifest.get("result", manifest), state.get("state") or state["result"]
    action = next(name for name, each in manifest["actions"].items() if len(each["params"]) == 3)
    board = state[next(name for name, each in manifest["state"].items() if each.get("dimensions") == [9, 9])]
    (solution,) = solutions(board)
    moves = [(r, c, solution[r][c]) for r in range(9) for c in range(9) if not board[r][c]]
    for number, move in enumerate(moves):
        params = dict(zip(manifest["actions"][action]["params"], move, strict=True))
        between(number)
        if has_hub:
            told = await ask(client, "invoke_action", action=action, params=params, **app)
            assert told["state"]["currentPuzzle"][move[0]][move[1]] == move[2]
        else:
            told = await ask(client, action, **params)
        assert told["result"]["emptyCells"] == len(moves) - number - 1
    assert told["result"]["solved"] and len(moves) > 25
    return solution, len(moves)


def cutting(inspector):
    """Cuts the stream before an action is sent, as one is sent, and just after."""
    link, loop = inspector._connection.link, asyncio.get_running_loop()
    send = link.send

    def between(number):
        def send_and_cut(*action):
            later = {10: link.cut, 15: lambda: loop.call_soon(loop.call_soon, link.cut)}
            event_id = send(*action)
            later.get(number, lambda: None)()
            return event_id

        link.send = send_and_cut
        if number == 5:
            link.cut()

    return between


async def board_on(page):
    cells = await page._connection.session.main_tab.page.locator("#board button").all_inner_texts()
    return [[int(text or 0) for text in cells[at : at + 9]] for at in range(0, 81, 9)]


async def test_with_no_browser_beside_another_app():
    game, handled = Game(), []
    game.app.subscribe(lambda *move: handled.append(move))
    with game.app, Counter().app:
        async with (
            Inspector(MANIFEST, timeout=60, browser="no-browser") as sudoku,
            Inspector(SAMPLE, timeout=60) as counter,
            serving(sudoku, counter) as client,
        ):
            solution, moves = await solve(client, cutting(sudoku), app="sudoku")
            assert (game.board, len(handled)) == (solution, moves)
            assert "sudoku, counter" in (await ask(client, "get_state", fails=True))["error"]
            wrong = await ask(
                client, "invoke_action", fails=True, app="sudoku", action="clearCell", params={"row": 9}
            )
            assert "maximum of 8" in wrong["error"] and len(handled) == moves
            told = await ask(client, "invoke_action", app="counter", action="add")
            assert told["state"] == {"count": 1, "grid": [[0, 0]], "password": "[redacted]"}
            guess = "steps: [{expect: {state: {app.password: {$pattern: ^open}}}, timeout: 0.01}]"
            assert not (await ask(client, "inspector_run_scenario", target="counter", scenario=guess))[
                "passed"
            ]


async def test_in_a_page_over_webmcp(open_site):
    page = await open_site("demo:sudoku?seed=7")
    assert await board_on(page) == generate(7)
    await page.click("#new")
    async with serving(page) as client:
        solution, _ = await solve(client)
    assert await board_on(page) == solution


async def test_in_a_page_through_the_hub(open_site, hub_key, until):
    page = await open_site(f"demo:sudoku#hub={hub_key}", settle=0)
    async with Inspector(MANIFEST, timeout=60) as app, serving(app) as client:
        board = await board_on(page)
        row, col = divmod([digit for line in board for digit in line].index(0), 9)
        await page.click(f"#digit-{next(solutions(board))[row][col]}")
        await until(app, lambda: app.state["app"]["currentPuzzle"][row][col])
        solution, moves = await solve(client, cutting(app))
        assert await board_on(page) == solution
        assert [step.actor for step in app.recording.steps()] == ["page", "human", *["agent"] * moves]
        # A repeated action would be acknowledged twice.
        assert len(list(app.recording.entries(["transition"]))) == 2 + moves
    assert page.tools == []

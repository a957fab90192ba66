import json
from pathlib import Path

from inspector.model.values import same_value


async def test_the_mirror_and_the_recording_follow_random_edits(open_scripted):
    script = "".join(
        (Path(__file__).parent / "pages" / name).read_text() for name in ("random.js", "edit.js")
    )
    script += """
    var mutable = [], immutable = [], link = __REDUX_DEVTOOLS_EXTENSION__.connect();
    tool('edit', () => {
      for (let count = 0; count < 20; count++) {
        mutable = edited(mutable, false);
        link.send('edit', immutable = edited(immutable, true));
      }
      return JSON.stringify({app: mutable, redux: immutable});
    });"""
    inspector, _ = await open_scripted(script=script, state="mutable")
    for round_ in range(40):
        before = inspector.state
        call = await inspector.call("edit")
        for change in call.changes:
            change.apply_to(before)
        result = inspector.real_result(call.step)
        for root, expected in json.loads(result).items():
            for state in (inspector.read(root), inspector.state[root], before[root]):
                assert same_value(state, expected), (round_, root)
    assert len(result) > 1000


async def test_no_value_breaks_the_capture_or_the_page(open_scripted, changes):
    inspector, run = await open_scripted(
        "<p id=note></p>",
        """var model = JSON.parse('{"__proto__": {"a": 1}}'), revoked = Proxy.revocable({}, {});
        revoked.revoke();
        Object.assign(model, {
          self: model, map: new Map([['k', 1]]), pairs: new Map([[{}, 2]]), set: new Set([1]),
          date: new Date(0), big: 10n ** 20n, node: note, nan: NaN, fn() {},
          promise: Promise.resolve(), proxy: revoked.proxy, window,
          risky: { get broken() { throw new Error('no'); }, fine: 1 },
        });""",
        state="model",
    )
    state = inspector.state["app"]
    assert state.pop("proxy").startswith("[threw: ")
    assert state == {
        "__proto__": {"a": 1},
        "self": "[circular]",
        "map": {"k": 1},
        "pairs": [[{}, 2]],
        "set": [1],
        "date": "1970-01-01T00:00:00.000Z",
        "big": "100000000000000000000n",
        "node": "[<p#note>]",
        "nan": "NaN",
        "promise": "[Promise]",
        "window": "[Window]",
        "risky": {"broken": "[threw: no]", "fine": 1},
    }
    call = await run("model.__proto__.a++; model.map.set('k', 2); model.set.add(5)")
    assert changes(call) == [("app.__proto__.a", 1, 2), ("app.map.k", 1, 2), ("app.set[1]", ..., 5)]

    call = await run(
        "for (let depth = 0; depth < 10000; depth++) model.deep = {next: model.deep};"
        "let inner = note; for (let depth = 0; depth < 600; depth++)"
        " inner = inner.appendChild(document.createElement(depth % 2 ? 'nav' : 'div'));"
    )
    assert [(path, "[cut: nested too deep]" in str(after)) for path, _, after in changes(call)] == [
        ("app.deep", True),
        ("ui.note", True),
    ]

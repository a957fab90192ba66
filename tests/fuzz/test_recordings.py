import json
import sqlite3
from contextlib import closing
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.model.events import Event
from tests.fuzz.mutation import examples, mutated, mutated_bytes, result_or_our_error
from tests.fuzz.recordings import STEPS, USES, edited, record, use

TABLES = {"events": "position", "steps": "number", "info": "rowid", "checkpoints": "position"}
TABLES |= {"activity": "steps", "pictures": "step"}
CELLS = [None, 0, -1, 1, 2, 3, 7, 2**31, 2**63 - 1, -(2**63), 1.5, 1e308, float("inf"), "", "x", b"\xff"]
CELLS += ["call", "gesture", "transition", "ended", "agent", "human", "running"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    record(path := tmp_path_factory.mktemp("fuzz") / "original.wmcp")
    return path


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("WEBMCP_NOTE", "open-sesame")


def rows_of(path, table):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(f"SELECT {TABLES[table]} AS key, * FROM {table}")]


def use_in_every_way(path):
    for name in USES:
        with result_or_our_error():
            use(path, name)


def test_the_sample_has_every_kind_of_event_and_serves_every_use(original):
    assert len({event["kind"] for step in STEPS for event in step}) == len(get_args(get_args(Event)[0]))
    for name in USES:
        use(original, name)


@examples(20)
@given(data=st.data())
def test_mutated_bodies(original, tmp_path, data):
    table = data.draw(st.sampled_from(["events"] * 6 + ["info", "checkpoints"]))
    row = data.draw(st.sampled_from(rows_of(original, table)))
    body = json.dumps(data.draw(mutated(json.loads(row["body"]))))
    statement = f"UPDATE {table} SET body = ? WHERE {TABLES[table]} = ?"
    use_in_every_way(edited(original, tmp_path / "r.wmcp", statement, body, row["key"]))


@examples(15)
@given(data=st.data())
def test_mutated_rows(original, tmp_path, data):
    table = data.draw(st.sampled_from(["events", "steps"]) | st.sampled_from(list(TABLES)))
    rows = rows_of(original, table)
    row, other = data.draw(st.sampled_from(rows)), data.draw(st.sampled_from(rows))
    column, where = data.draw(st.sampled_from(list(row)[1:])), f"WHERE {TABLES[table]} = {row['key']}"
    value = data.draw(st.sampled_from(CELLS) | st.just(other[column]))
    update = f'UPDATE OR REPLACE {table} SET "{column}" = ? {where}', value
    others = [f"DELETE FROM {table} {where}", f"DELETE FROM {table}", f'ALTER TABLE {table} DROP "{column}"']
    change = data.draw(st.sampled_from([update] * 9 + [(each,) for each in others]))
    try:
        path = edited(original, tmp_path / "r.wmcp", *change)
    except sqlite3.Error:
        return
    use_in_every_way(path)


@examples(10)
@given(data=st.data())
def test_mutated_bytes(original, tmp_path, data):
    # Most of the file is empty space, so the damage is aimed at a stretch that holds something.
    content = original.read_bytes()
    at = data.draw(st.sampled_from([at for at in range(0, len(content), 64) if any(content[at : at + 64])]))
    damage = data.draw(mutated_bytes(content[at : at + 64], keep_length=True))[:64]
    (path := tmp_path / "r.wmcp").write_bytes(content[:at] + damage + content[at + 64 :])
    use_in_every_way(path)

"""Cases that once ended in a traceback."""

import json

import pytest

from inspector import InputError
from tests.fuzz.recordings import edited, use
from tests.fuzz.test_files import read  # noqa: F401
from tests.fuzz.test_recordings import original, secret  # noqa: F401


def scenario(**keys):
    return json.dumps({"target": "localhost:3000", "steps": [{"call": "a"}]} | keys)


@pytest.mark.parametrize(
    ("kind", "text", "says"),
    [
        ("scenario", scenario(target="~no-such-user/x"), "is not a URL"),
        ("scenario", scenario(target="é" * 200), "is not a URL"),
        ("scenario", scenario(mute=["app[?@.a==1e999]"]), "not a valid path"),
        ("scenario", scenario(include="x" * 5000), r"no file .{,1000}$"),
        ("scenario", "a: " + "[a," * 100, "nested more than 64"),
        ("project", "clock: 2026-13-45", "Cannot update .* in quotes"),
        ("project", "state: 0b_", "Cannot update"),
        ("project", "timeout: !!binary 3", "Cannot update"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_file_is_refused(read, kind, text, says):  # noqa: F811
    with pytest.raises(InputError, match=says):
        read(kind, text.encode())


def test_a_home_folder_that_does_not_exist_is_only_a_name(read):  # noqa: F811
    read("project", b"profile: ~no-such-user/x")


def setting(table, where, path, value):
    return f"UPDATE {table} SET body = json_set(body, '$.{path}', json('{value}')) WHERE {where}"


@pytest.mark.parametrize(
    ("statement", "name", "says"),
    [
        ("UPDATE events SET time = 'x' WHERE position = 20", "export jsonl", "is damaged"),
        ("UPDATE events SET step = x'ff' WHERE position = 22", "export scenario", "is damaged"),
        ("UPDATE steps SET start = 9e999", "export redux", "impossible time"),
        ("UPDATE steps SET number = 1 << 40 WHERE number = 6", "show", "misnumbered"),
        ("UPDATE steps SET last_event = 2 WHERE number = 5", "audit", "ends before it begins"),
        ("UPDATE activity SET steps = 'x'", "open", "is damaged"),
        ("DELETE FROM events WHERE step = 2", "show", "has no event"),
        (setting("events", "position = 4", "changes[0].segments", "[]"), "show", "impossible path"),
        (setting("info", "true", "settings.mute", "7"), "show", "settings are damaged"),
        (setting("events", "position = 3", "added[0].frame", '"http://["'), "export scenario", None),
        (setting("events", "position = 1", "url", '"http://["'), "open", None),
    ],
    ids=lambda text: str(text)[-24:],
)
def test_a_recording_is_read_or_refused(original, tmp_path, statement, name, says):  # noqa: F811
    path = edited(original, tmp_path / "r.wmcp", statement)
    if says is None:
        use(path, name)
    else:
        with pytest.raises(InputError, match=says):
            use(path, name)


@pytest.mark.parametrize(
    "damage", [b"CREATE \x9dABLE steps (\n    number", b"CREATE TABLE steps (\n    numbe\x9d"]
)
def test_a_schema_that_is_not_text(original, tmp_path, damage):  # noqa: F811
    content = original.read_bytes().replace(b"CREATE TABLE steps (\n    number", damage)
    (path := tmp_path / "r.wmcp").write_bytes(content)
    with pytest.raises(InputError, match="is damaged"):
        use(path, "show")

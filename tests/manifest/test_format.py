import pytest

from inspector import InputError, Inspector
from inspector.manifest import tokens
from inspector.manifest.loading import load_manifest
from tests.manifest.support import SAMPLE


def test_version_1_loads_however_it_was_saved(tmp_path):
    manifest = load_manifest(SAMPLE)
    tool = manifest.actions["add"].as_tool("add")
    assert tool.description.splitlines()[1] == "Constraints: The count stays under 100."
    assert tool.input_schema["required"] == []
    assert manifest.actions["unlock"].input_schema["required"] == ["password"]
    text = (
        SAMPLE.read_text().replace("[1, 2]", "1×2").replace("read_only: true", "read_only: True\n    params:")
    )
    (saved := tmp_path / "APP.YML").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_manifest(saved) == manifest


@pytest.mark.parametrize(
    ("right", "wrong", "line", "says"),
    [
        ("constraints:", "constriants:", 10, "Did you mean constraints?"),
        ("    description: Set the password.\n", "", 13, "'description' is missing"),
        ("password: {type: string}\n  peek", "password: string\n  peek", 16, "such as {type: integer}"),
        ("type: integer, minimum", "type: whole, minimum", 9, "not a usable JSON Schema"),
        ("[1, 2]", "[1, 2, 3]", 22, "cannot have 3 dimensions"),
        ("[1, 2]", "[1, 0]", 22, "greater than 0"),
        ("  peek:", "  peek at it:", 17, "An action's name"),
        ("  peek:", "  add:", 17, "given twice"),
        ("name: counter", "name: a/b", 2, "A name has"),
        ("version: 1", "version: 2", 1, "should be 1"),
        ("version: 1", "steps: []", 1, "not a manifest"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, right, wrong, line, says):
    (path := tmp_path / "app.yaml").write_text(SAMPLE.read_text().replace(right, wrong))
    with pytest.raises(InputError) as refusal:
        Inspector(path)
    assert str(refusal.value).startswith(f"{path}:{line}: ") and says in str(refusal.value)


def test_the_key_is_made_once_and_kept_private(monkeypatch, tmp_path):
    monkeypatch.setenv("WEBMCP_HUB_KEY", "80:short")
    with pytest.raises(InputError, match="PORT:TOKEN"):
        tokens.hub_key()
    monkeypatch.delenv("WEBMCP_HUB_KEY")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert tokens.hub_key() == tokens.hub_key()
    (kept,) = (tmp_path / "webmcp-inspector").iterdir()
    assert kept.stat().st_mode & 0o777 == 0o600

import shutil
from pathlib import Path

import pytest

from inspector import InputError, Settings
from inspector.core.project_file import PROJECT_FILE, load_project, update_project


def test_no_file_or_an_empty_one_gives_the_defaults(tmp_path):
    assert load_project(tmp_path) == Settings()
    (tmp_path / PROJECT_FILE).write_text("# nothing yet\nredact:\n")
    assert load_project(tmp_path) == Settings()


def test_the_first_versions_sample_opens_whole(tmp_path):
    shutil.copy(Path(__file__).parent.parent / "samples/project-1.yaml", tmp_path / PROJECT_FILE)
    (tmp_path / "site").mkdir()
    settings = load_project(tmp_path)
    assert settings.target == str(tmp_path / "site")
    assert settings.storage_state == tmp_path / "login.json"
    assert settings.parity["#total"].format == "cents"
    assert settings.outcomes["measure"].rejected_when == {"code": "DENIED"}
    assert (settings.redact, settings.clock, settings.timeout) == (["app.users[*].email"], "2026-01-05", 20)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timeout: 5\nredacts: [a]", r":2: Unknown key 'redacts'. Did you mean redact\?"),
        ("Target: x", r":1: Unknown key 'Target'. Did you mean target\?"),
        ("redact:\n  - app.ok\n  - app[", r":3: redact\[1\]: .*not a valid path"),
        ("timeout: soon", r":1: timeout: .*number"),
        ("- a list", r":1: Expected keys with values"),
    ],
)
def test_mistakes_name_their_line(tmp_path, text, message):
    (tmp_path / PROJECT_FILE).write_text(text)
    with pytest.raises(InputError, match=message):
        load_project(tmp_path)


def test_editing_keeps_comments_and_other_keys(tmp_path):
    (tmp_path / PROJECT_FILE).write_text("# our shop\ntarget: localhost:3000  # dev\nseed: 4\n")
    update_project(tmp_path, {"mute": ["ui.clock"], "seed": None, "storage_state": tmp_path / "login.json"})
    assert (tmp_path / PROJECT_FILE).read_text() == (
        "# our shop\ntarget: localhost:3000  # dev\nmute:\n- ui.clock\nstorage_state: login.json\n"
    )

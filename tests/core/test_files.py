from pathlib import Path

import pytest

from inspector import InputError, SetupError
from inspector.files.atomic_write import save_text


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    def failing():
        yield "half"
        raise InputError("No more.")

    save_text(path := tmp_path / "new/a.txt", "one\r\n")
    path.chmod(0o600)
    (link := tmp_path / "link").symlink_to(path)
    with pytest.raises(InputError):
        save_text(link, failing())
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"one\r\n", [path])
    save_text(link, ["t", "wo"])
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "two", 0o600)
    with pytest.raises(SetupError, match="Cannot write"):
        save_text(path / "below", "")


def test_standard_output_is_added_to(capfd):
    print("before")
    save_text(Path("/dev/stdout"), "report\n")
    assert capfd.readouterr().out == "before\nreport\n"

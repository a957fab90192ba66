def test_with_no_display_the_tour_prints_its_captions_and_its_failure(command, write_page, tmp_path):
    write_page(script="tool('greet', () => 'hello')", name="page.html")
    (tmp_path / "own.yaml").write_text(
        "target: page.html\ntimeout: 30\nsteps:\n"
        "  - {caption: It greets., call: greet}\n"
        "  - {caption: It is rude., call: greet, expect: {result: go away}}\n"
    )
    done = command("tour", "own.yaml", DISPLAY=None, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM=None)
    assert done.stdout.split("\n\n") == ["\nIt greets.\n  ✓ call greet", "It is rude.\n  ✕ call greet\n"]
    assert done.returncode == 1 and "own.yaml:5" in done.stderr

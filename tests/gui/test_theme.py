from pathlib import Path

from inspector.gui import theme

VIEWER_STYLE = Path(__file__).parents[2] / "bridge_js/viewer/viewer.css"


def test_an_actor_has_the_same_colour_in_the_exported_page():
    style = VIEWER_STYLE.read_text()
    for actor, mark in theme.ACTORS.items():
        light, dark = theme._SHADES[mark.tone]
        assert f"--{actor}: light-dark({light}, {dark});" in style

import sys

import pytest

from inspector import Settings
from inspector.browser.launcher import launch_arguments


def features(arguments, flag):
    """What the browser takes from them: the last list alone."""
    lists = [argument.partition("=")[2] for argument in arguments if argument.startswith(f"{flag}=")]
    return set(lists[-1].split(","))


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for a browser is a shell script")
async def test_our_feature_lists_cover_playwrights_and_the_users(plain_browser, tmp_path):
    stand_in = tmp_path / "browser"
    stand_in.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {tmp_path}/arguments\n')
    stand_in.chmod(0o700)
    with pytest.raises(Exception, match="closed"):
        await plain_browser.browser_type.launch(executable_path=stand_in)
    playwrights = (tmp_path / "arguments").read_text().splitlines()
    ours = launch_arguments(Settings(browser_args=["--enable-features=On", "--disable-features=Off"]))
    assert features(ours, "--enable-features") >= features(playwrights, "--enable-features") | {
        "WebMCP",
        "On",
    }
    assert features(ours, "--disable-features") >= features(playwrights, "--disable-features") | {"Off"}

import sys

import pytest

from inspector import Browser, Settings, SetupError
from inspector.browser.launch_arguments import launch_arguments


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


@pytest.mark.parametrize(
    ("address", "borrowed"),
    [
        ("wsl-host:9222", True),
        ("ws://host/devtools/browser/1", True),
        ("WS://host:3000/", False),
        (None, False),
    ],
)
def test_only_a_websocket_without_devtools_is_a_playwright_server(address, borrowed):
    assert Browser(Settings(connect=address)).is_borrowed == borrowed


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for a browser is a shell script")
async def test_a_failed_launch_is_explained_by_what_the_browser_said(tmp_path):
    (stand_in := tmp_path / "sandbox-browser").write_text(
        '#!/bin/sh\necho "Opening in existing browser session." >&2'
    )
    stand_in.chmod(0o700)
    with pytest.raises(SetupError, match="another browser is using that profile"):
        await Browser(Settings(browser=stand_in, profile=tmp_path / "profile")).start()

"""What a browser is started with."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from inspector.browser.find_executable import find_browser
from inspector.model.errors import SetupError
from inspector.model.settings import Settings

# Only the last --enable-features or --disable-features counts, so ours have to repeat Playwright's.
_ENABLED_BY_PLAYWRIGHT = "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies"
_DISABLED_BY_PLAYWRIGHT = (
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,PaintHolding,"
    "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect,"
    "TcpPortRandomizationWin,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,"
    "msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion"
)
# These start a renderer for each context, to draw a toolbar that a headless browser never shows.
_TOOLBAR_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI"
)


def launch_arguments(settings: Settings) -> list[str]:
    lists = {
        "--enable-features": [_ENABLED_BY_PLAYWRIGHT, *(["WebMCP"] if settings.native else [])],
        "--disable-features": [_DISABLED_BY_PLAYWRIGHT, *([_TOOLBAR_FEATURES] if settings.headless else [])],
    }
    others = [] if settings.native else ["--disable-blink-features=WebMCP"]
    for argument in settings.browser_args:
        flag, _, features = argument.partition("=")
        if flag in lists:
            lists[flag].append(features)
        else:
            others.append(argument)
    return [*others, *(f"{flag}={','.join(features)}" for flag, features in lists.items())]


def launch_options_for_server(settings: Settings) -> dict[str, Any]:
    """A Playwright server honours the arguments and the program only if it was started with --unsafe."""
    options = {"headless": settings.headless, "args": launch_arguments(settings)}
    program = settings.browser
    if not program and urlsplit(settings.connect or "").hostname in ("localhost", "127.0.0.1", "::1"):
        with suppress(SetupError):
            program = find_browser()
    return options | ({"executablePath": str(program)} if program else {})

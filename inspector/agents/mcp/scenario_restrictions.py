"""Checks a scenario or a race that a client wrote. It can name no file, no other host and no secret."""

import re
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from inspector.browser.launcher import Browser
from inspector.core.inspector import Inspector
from inspector.files.yaml_reader import YamlFile, parse_yaml
from inspector.model.errors import InputError
from inspector.model.paths import Segments, value_at
from inspector.model.settings import Settings, settings_with
from inspector.scenarios.format import KINDS
from inspector.scenarios.scenario import Scenario

_FROM_A_TERMINAL = "A person can run the file from the command line."
_TRUSTED_ONLY = {name for name, kind in KINDS.items() if kind.trusted_only}
# The server's own value of each of these stands.
_SERVERS_OWN = ("state", "state_tool", "state_url", "dialogs")


def read_restricted(text: str, name: str, live: Inspector) -> YamlFile:
    file = parse_yaml(text, Path(name))
    if not isinstance(file.value, dict):
        raise file.error((), "Give the file's text, in YAML or JSON, and not its name.")
    file.value.pop("target", None)
    for key in ("include", *_SERVERS_OWN):
        if file.value.get(key) not in (None, getattr(live.settings, key, None)):
            raise file.error((key,), f"`{key}` cannot be set over MCP. {_FROM_A_TERMINAL}")
    lanes = file.value.get("lanes")
    lists: list[Segments] = [("reset",), ("setup",), ("steps",), ("teardown",)]
    for at in lists + [("lanes", lane) for lane in (lanes if isinstance(lanes, dict) else ())]:
        steps = value_at(file.value, at)
        for index, step in enumerate(steps if isinstance(steps, list) else []):
            for key in step.keys() & _TRUSTED_ONLY if isinstance(step, dict) else ():
                raise file.error((*at, index), f"`{key}` steps do not run over MCP. {_FROM_A_TERMINAL}")
            if isinstance(step, dict) and "goto" in step:
                try:
                    address_in(live, str(step["goto"]))
                except InputError as error:
                    raise file.error((*at, index), str(error)) from None
    return file


def address_in(live: Inspector, address: str) -> str:
    if re.search(r"^(//|[^/?#]*:)|[\\\s\x00-\x1f]|\$\{", address):
        raise InputError("Over MCP an address is written out, and relative to the target: /cart or ?flag.")
    path = unquote(urlsplit(address).path).lower()
    # A served folder holds more than pages, and a browser would show any of its files.
    if Path(live.target).is_absolute() and path and not path.endswith(("/", ".html", ".htm")):
        raise InputError("Over MCP, only the HTML files of a folder can be opened.")
    url = urljoin(live.url, address)
    if urlsplit(url)[:2] != urlsplit(live.url)[:2]:
        raise InputError("Over MCP, only the target's own pages can be opened.")
    return url


def refuse_variables(scenario: Scenario) -> None:
    for name, place in scenario.variables.items():
        raise InputError(f"{place}: ${{env.{name}}} is not read over MCP. {_FROM_A_TERMINAL}")


def settings_for_copy(live: Inspector, address: str, scenario: Scenario | None = None) -> Settings:
    """A copy is logged out, since its steps may click where only the person should."""
    changes = {
        "target": address_in(live, address),
        "profile": None,
        "storage_state": None,
        "connect": None if Browser(live.settings).is_borrowed else live.settings.connect,
        "headless": True,
        "pictures": False,
        "dialogs": "dismiss",
    }
    return scenario.settings(live.settings, changes) if scenario else settings_with(live.settings, changes)

"""Saved logins, in Playwright's storage-state format."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright import async_api as playwright

from inspector.model.errors import InputError, SetupError


def read_login(path: Path) -> playwright.StorageState:
    try:
        login: playwright.StorageState = json.loads(path.expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the saved login {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"The saved login {path} is not JSON: {error}") from None
    if not isinstance(login, dict) or not login.keys() & {"cookies", "origins"}:
        raise InputError(f"{path} is not a saved login: it has neither `cookies` nor `origins`.")
    return login


async def save_login(
    context: playwright.BrowserContext, path: Path, only: list[str] | None, timeout: float
) -> None:
    """Given `only`, keeps just what those URLs use: somebody's own browser holds all their other logins."""
    path = path.expanduser()
    try:
        login = await asyncio.wait_for(context.storage_state(indexed_db=True), timeout)
        if only is not None:
            hosts = {urlsplit(url).hostname or "" for url in only}
            login["cookies"] = [each for each in login["cookies"] if _is_sent_to(each["domain"], hosts)]
            login["origins"] = [
                each for each in login["origins"] if urlsplit(each["origin"]).hostname in hosts
            ]
        path.parent.mkdir(parents=True, exist_ok=True)
        # Readable by its owner alone from the start, and never half written.
        with TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder, path.name)
            partial.touch(mode=0o600)
            partial.write_text(json.dumps(login), encoding="utf-8")
            partial.replace(path)
    except TimeoutError:
        raise SetupError(f"Cannot save the login to {path}: the page does not respond.") from None
    except (OSError, playwright.Error) as error:
        raise SetupError(f"Cannot save the login to {path}: {error}") from error


def _is_sent_to(domain: str, hosts: set[str]) -> bool:
    return any(host == domain or (domain.startswith(".") and f".{host}".endswith(domain)) for host in hosts)

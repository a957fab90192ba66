"""Turns what a user typed into a URL, serving it on loopback if need be."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import entry_points
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from inspector.model.errors import InputError, did_you_mean
from inspector.model.urls import is_loopback

DEMO_PREFIX = "demo:"
# Each entry is a callable that takes a port and gives a context manager for the demo's URL.
_DEMO_GROUP = "webmcp_inspector.demos"
_HOST = re.compile(
    r"(localhost|\[[0-9a-f:]+\]|[\w-]+(\.[\w-]+)+|[\w-]+(?=:\d))(:\d+)?([/?#].*)?", re.IGNORECASE
)
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")

Demo = Callable[[int], AbstractContextManager[str]]


def demo_names() -> list[str]:
    return [entry.name for entry in entry_points(group=_DEMO_GROUP)]


def load_demo(name: str) -> Demo:
    for entry in entry_points(group=_DEMO_GROUP, name=name.lower()):
        demo: Demo = entry.load()
        return demo
    names = demo_names()
    raise InputError(
        f"There is no demo {name!r}.{did_you_mean(name, names)} The demos are: {', '.join(names)}."
    )


def anchored(target: str, folder: Path) -> str:
    """Makes a target absolute if it is a file or a folder relative to `folder`."""
    path, suffix = _split(target.strip(), folder)
    return target.strip() if path is None else f"{path.resolve()}{suffix}"


def is_manifest(target: str) -> bool:
    path, suffix = _split(target.strip(), Path.cwd())
    return path is not None and not suffix and path.is_file() and path.suffix.lower() in _MANIFEST_SUFFIXES


def serve(target: str) -> AbstractContextManager[str]:
    """Returns the target's URL, valid until the context ends."""
    target = target.strip()
    if target.lower().startswith(DEMO_PREFIX):
        name, suffix = _without_query(target[len(DEMO_PREFIX) :])
        return _with_suffix(load_demo(name)(0), suffix)
    path, suffix = _split(target, Path.cwd())
    if path is None:
        return nullcontext(_as_url(target))
    if is_manifest(target):
        from inspector.manifest.loading import load_manifest

        load_manifest(path)
        return nullcontext(path.resolve().as_uri())
    if path.is_dir() and not (path / "index.html").is_file():
        raise InputError(f"The folder {path} has no index.html. Name the page that you want.")
    if path.is_file() and path.suffix.lower() not in _PAGE_SUFFIXES:
        raise InputError(f"{path} is not an HTML file or a manifest.")
    from inspector.targets.folder_server import serve_folder

    folder, page = (path, "") if path.is_dir() else (path.parent, quote(path.name))
    return _with_suffix(serve_folder(folder), page + suffix)


def served_folder(target: str) -> Path | None:
    """Returns the folder whose files `serve` offers for a target, or None for a site with its own server."""
    target = target.strip()
    if target.lower().startswith(DEMO_PREFIX):
        name = _without_query(target[len(DEMO_PREFIX) :])[0].lower()
        # A demo's files lie beside the module that serves them. A recording may name a demo that is gone.
        module = sys.modules[load_demo(name).__module__] if name in demo_names() else None
        return Path(module.__file__).parent if module and module.__file__ else None
    # A recording's target may be on another machine.
    path = _split(target, Path.cwd())[0] or Path(_without_query(target)[0])
    if not path.is_absolute() or path.suffix.lower() in _MANIFEST_SUFFIXES:
        return None
    path = Path(os.path.normpath(path))
    return path.parent if path.suffix.lower() in _PAGE_SUFFIXES else path


def _without_query(text: str) -> tuple[str, str]:
    name = re.split(r"[?#]", text, maxsplit=1)[0]
    return name, text[len(name) :]


def _split(target: str, folder: Path) -> tuple[Path | None, str]:
    if target.lower().startswith("file://"):
        target = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(target[len("file://") :]))
    elif not target or "://" in _without_query(target)[0] or target.lower().startswith(DEMO_PREFIX):
        return None, ""
    for name, suffix in ((target, ""), _without_query(target)):
        # Path's own methods raise on an unknown user, and on a name that is too long.
        path = folder / os.path.expanduser(name)  # noqa: PTH111
        if not os.path.exists(folder):  # noqa: PTH110
            # A scenario is tried before its folder is made, and `..` leads nowhere from a missing one.
            path = Path(os.path.realpath(path))
        if name and os.path.exists(path):  # noqa: PTH110
            return path, suffix
    return None, ""


def _as_url(target: str) -> str:
    if re.match(r"(https?://[^/\s]|about:|data:)", target, re.IGNORECASE):
        url = target
    elif _HOST.fullmatch(target) and not _without_query(target)[0].partition("/")[0].lower().endswith(
        _PAGE_SUFFIXES + _MANIFEST_SUFFIXES
    ):
        url = f"http://{target}"
    else:
        raise InputError(f"{target!r} is not a URL, an HTML file, a folder, a manifest or demo:NAME.")
    try:
        has_port = urlsplit(url).port is not None
    except ValueError as error:
        raise InputError(f"{target!r} is not a valid URL: {error}.") from None
    return url if url == target or has_port or is_loopback(url) else f"https://{target}"


@contextmanager
def _with_suffix(server: AbstractContextManager[str], suffix: str) -> Iterator[str]:
    with server as url:
        yield url + suffix


def is_recording(subject: str) -> bool:
    return subject.lower().endswith(".wmcp") and "://" not in subject

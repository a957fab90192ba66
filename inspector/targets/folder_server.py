"""Serves a folder on loopback, since WebMCP and most pages need an origin that file:// does not give."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

# How soon the server notices that it should stop.
_POLL_SECONDS = 0.01


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: str | PathLike[str]) -> str:
        # Windows' registry often calls scripts plain text, which a browser refuses to run as a module.
        is_script = Path(path).suffix.lower() in (".js", ".mjs")
        return "text/javascript" if is_script else super().guess_type(path)

    def send_head(self) -> BytesIO | BinaryIO | None:
        # Another host name means that a web page has pointed its own at this machine.
        host = self.headers.get("Host", "").rpartition(":")[0]
        hidden = "/." in unquote(urlsplit(self.path).path).replace("/.well-known/", "/")
        if hidden or host not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        return super().send_head()

    def list_directory(self, path: Any) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def end_headers(self) -> None:
        # The developer edits the page and reloads.
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that leaves in mid-download is nothing to report."""


@contextmanager
def serve_folder(folder: Path) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()

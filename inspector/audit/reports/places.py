"""Names a place in the source by its file, since the port at which we serve a folder does not last."""

import os
import re
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from inspector.audit.findings import Finding, Side
from inspector.model.text import printable
from inspector.model.urls import origin_of, url_parts
from inspector.targets.resolve import served_folder

AnyFinding = TypeVar("AnyFinding", bound=Finding)
# It ends before a stack frame's line and column.
_SERVED_URL = re.compile(r"http://127\.0\.0\.1:\d+/[^\s:\"'()]*")


class Places:
    def __init__(self, target: str, url: str = "", root: Path | None = None) -> None:
        """`url` is the address that the target had. Files below `root` are named relative to it."""
        self._folder, self._origin = served_folder(target), origin_of(url)
        self._root = root or Path.cwd()

    def file_of(self, url: str) -> Path | None:
        """Returns the file that was served at an address, if we served it."""
        if self._folder is None or not _SERVED_URL.match(url):
            return None
        path = unquote(url_parts(url).path).lstrip("/")
        name = f"{path}index.html" if not path or path.endswith("/") else path
        file = Path(os.path.normpath(self._folder / name))
        # Each proof has a port of its own, so there only the file tells our server from the site's backend.
        is_ours = origin_of(url) == self._origin or os.path.isfile(file)  # noqa: PTH113
        if not is_ours or not file.is_relative_to(self._folder):
            return None
        return file.relative_to(self._root) if file.is_relative_to(self._root) else file

    def name_of(self, url: str) -> str:
        return printable(str(self.file_of(url) or url))

    def in_text(self, text: str) -> str:
        return _SERVED_URL.sub(lambda found: self._in_sentence(found[0]), text)

    def located(self, finding: AnyFinding) -> AnyFinding:
        """Returns a copy for people to read, with files in place of addresses."""
        source = finding.source
        sides = [
            Side(label=self.in_text(side.label), lines=[*map(self.in_text, side.lines)])
            for side in finding.compared
        ]
        return finding.model_copy(
            update={
                "message": self.in_text(finding.message),
                "evidence": [*map(self.in_text, finding.evidence)],
                "compared": sides,
                "source": source and source.model_copy(update={"url": self.name_of(source.url)}),
            }
        )

    def _in_sentence(self, url: str) -> str:
        file = self.file_of(url)
        if file is None:
            return url
        # An address such as /api/orders is no file.
        is_file = os.path.isfile(self._root / file)  # noqa: PTH113
        return printable(str(file)) if is_file else url.removeprefix(self._origin)

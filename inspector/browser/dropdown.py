"""The list of a <select>. The browser draws it outside the page, so no picture shows it."""

from contextlib import suppress
from typing import NamedTuple

from playwright import async_api as playwright
from pydantic import TypeAdapter, ValidationError

from inspector.browser.screencast import Viewport

_MOST_OPTIONS = 2000
# A list that the page styles itself is part of the picture.
_READ_OPTIONS = """(select, most) => getComputedStyle(select, "::picker(select)").appearance === "base-select"
  ? []
  : [...select.options].slice(0, most).map((option) =>
      [option.label.slice(0, 200), option.selected, option.matches(":disabled"), option.hidden])"""


class Option(NamedTuple):
    label: str
    selected: bool
    disabled: bool
    hidden: bool


class Dropdown(NamedTuple):
    element: playwright.ElementHandle
    options: list[Option]
    # Its bottom left, in the page's pixels.
    corner: tuple[float, float]

    async def choose(self, index: int) -> None:
        with suppress(playwright.Error):
            if not self.options[index].selected:
                await self.element.select_option(index=index, force=True)


async def take_open_dropdown(viewport: Viewport) -> Dropdown | None:
    """Closes the browser's own list, if one is open, so that the caller can offer its options."""
    for frame in viewport.tab.page.frames:
        with suppress(playwright.Error, ValidationError):
            if (select := await frame.query_selector("select:open")) is None:
                continue
            options = TypeAdapter(list[Option]).validate_python(
                await select.evaluate(_READ_OPTIONS, _MOST_OPTIONS)
            )
            if options and (box := await select.bounding_box()):
                await viewport.key("Escape")
                return Dropdown(select, options[:_MOST_OPTIONS], (box["x"], box["y"] + box["height"]))
    return None

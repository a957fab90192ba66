"""Acts on the page as a person would."""

import asyncio
from collections.abc import Awaitable, Callable

from playwright import async_api as playwright

from inspector.browser.document import CONTROL, Document
from inspector.browser.launcher import summary
from inspector.browser.session import Session
from inspector.model.errors import InputError, SiteError
from inspector.model.events import GestureKind
from inspector.model.values import Json

_LOOK_AGAIN_SECONDS = 0.05
_STUCK = "the page has stopped responding"

_ACTIONS: dict[GestureKind, Callable[[playwright.Locator, Json, float], Awaitable[object]]] = {
    "click": lambda element, _, ms: element.click(timeout=ms),
    "fill": lambda element, text, ms: element.fill(text, timeout=ms),
    "select": lambda element, options, ms: element.select_option(options, timeout=ms),
    "check": lambda element, on, ms: element.set_checked(on, timeout=ms),
    "press": lambda element, key, ms: element.press(key, timeout=ms),
}


async def perform(
    session: Session, gesture: GestureKind, selector: str, value: Json, *, frame: str | None, timeout: float
) -> None:
    """Looks for the element in the page, then in its frames and tabs; `frame` is part of a frame's URL."""
    try:
        if gesture == "press" and not selector:
            # Like counting elements and evaluating, this has no timeout in Playwright.
            await asyncio.wait_for(session.tabs[-1].page.keyboard.press(value), timeout)
        else:
            await _ACTIONS[gesture](await _locate(session, selector, frame, timeout), value, timeout * 1000)
    except TimeoutError:
        raise SiteError(f"Cannot {gesture} {selector or value}: {_STUCK}.") from None
    except playwright.TimeoutError as error:
        obstacle = _obstacle(error) or f"it was not found within {timeout:g} s"
        raise SiteError(f"Cannot {gesture} {selector}: {obstacle}.") from None
    except playwright.Error as error:
        if "has been closed" in error.message and session.tabs[0].is_open:
            # A popup that closes itself when its button is clicked.
            return
        kind = InputError if is_malformed(error) else SiteError
        raise kind(f"Cannot {gesture} {selector or value}: {summary(error)}") from None


def is_malformed(error: playwright.Error) -> bool:
    """Returns whether the fault is in the selector or the key's name."""
    return any(sign in error.message for sign in ("while parsing", "Unknown engine", "Unknown key"))


async def submit(document: Document, form: str, timeout: float) -> None:
    """Presses the submit button of a form tool, wherever in the document that button is."""
    try:
        await document.ask("offerSubmitButton", form, timeout=timeout)
        for frame in sorted(document.channel.page.frames, key=lambda frame: frame.url != document.url):
            taken = await asyncio.wait_for(frame.evaluate_handle(f"{CONTROL}?.takeSubmitButton()"), timeout)
            if button := taken.as_element():
                return await button.click(timeout=timeout * 1000)
    except TimeoutError:
        raise SiteError(f"Cannot submit {form}: {_STUCK}.") from None
    except playwright.Error as error:
        if not document.closed.is_set():
            raise SiteError(f"Cannot submit {form}: {_obstacle(error) or summary(error)}.") from None
    else:
        raise SiteError(f"Cannot submit {form}: it has no submit button.")


def frames_matching(session: Session, frame: str | None) -> list[playwright.Frame]:
    """The likeliest comes first. A name from the state, such as "frame cart", stands for that frame's URL."""
    url = next((each.url for each in session.documents if frame and each.name == frame), frame or "")
    frames = [each for tab in session.tabs for each in tab.page.frames if url in each.url]
    return sorted(frames, key=lambda each: each.url != url)


async def _locate(session: Session, selector: str, frame: str | None, timeout: float) -> playwright.Locator:
    deadline = asyncio.get_running_loop().time() + timeout
    while True:
        frames = frames_matching(session, frame)
        if len(frames) == 1 and frame is None:
            return frames[0].locator(selector)
        for candidate in frames:
            elements = candidate.locator(selector)
            async with asyncio.timeout(timeout):
                if not candidate.is_detached() and await elements.count():
                    return elements
        if asyncio.get_running_loop().time() > deadline:
            raise playwright.TimeoutError("")
        # Playwright can wait for an element in one frame, but not in whichever has it first.
        await asyncio.sleep(_LOOK_AGAIN_SECONDS)


def _obstacle(error: playwright.Error) -> str | None:
    signs = {
        "not visible": "it is not visible",
        "not enabled": "it is disabled",
        "not editable": "it cannot be edited",
        "intercepts pointer events": "another element covers it",
        "did not find some options": "it has no such option",
    }
    # The log holds every attempt, and the last one counts.
    last = max(signs, key=error.message.rfind)
    return signs[last] if last in error.message else None

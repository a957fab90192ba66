"""What the adapter can tell of a page's elements when it is asked."""

import logging
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from inspector.analysis.parity import suggest_bindings
from inspector.browser.adapter_messages import with_secrets
from inspector.core.page.connection import PageConnection
from inspector.model.controls import Control
from inspector.model.errors import SiteError
from inspector.model.forms import Form
from inspector.model.parity import PickedElement
from inspector.model.values import storable

T = TypeVar("T")
_log = logging.getLogger(__name__)
_CONTROLS = TypeAdapter(list[Control])
_MARKED_VALUES = TypeAdapter(list[tuple[str, str]])


async def forms(connection: PageConnection) -> list[Form]:
    found = []
    for document in connection.session.documents:
        try:
            listed = storable(await document.ask("forms", timeout=connection.settings.timeout))
            found += [Form.model_validate(form | {"frame_name": document.name}) for form in listed]
        except (SiteError, TimeoutError, ValidationError) as error:
            # The error's own text may quote the page, and so a secret.
            _log.debug("The forms of a frame could not be read: %s", type(error).__name__)
    return [connection.recorder.redactor.scrub(form) for form in found]


async def controls(connection: PageConnection) -> list[Control]:
    return await _ask_main(connection, "pressable", _CONTROLS)


async def marked_values(connection: PageConnection) -> list[tuple[str, str]]:
    return await _ask_main(connection, "markedValues", _MARKED_VALUES)


async def _ask_main(connection: PageConnection, question: str, shape: TypeAdapter[list[T]]) -> list[T]:
    if (main := connection.observer.main) is None:
        return []
    try:
        listed = shape.validate_python(
            storable(await main.ask(question, timeout=connection.settings.timeout))
        )
    except (SiteError, TimeoutError, ValidationError) as error:
        _log.debug("The page could not be asked for %s: %s", question, type(error).__name__)
        return []
    return [connection.recorder.redactor.scrub(each) for each in listed]


async def pick(connection: PageConnection, x: float, y: float) -> PickedElement | None:
    main, redactor = connection.observer.main, connection.recorder.redactor
    picked = main and with_secrets(await main.ask("pick", x, y, timeout=connection.settings.timeout))
    if not isinstance(picked, dict):
        return None
    selector, rendered = str(picked.get("selector")), picked.get("rendered")
    suggestions = suggest_bindings(selector, rendered, connection.observer.mirror.state)
    rendered = redactor.redact_value(rendered)
    return redactor.scrub(PickedElement(selector=selector, rendered=rendered, suggestions=suggestions))

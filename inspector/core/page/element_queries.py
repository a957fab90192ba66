"""What the adapter can tell of a page's elements when it is asked."""

from contextlib import suppress

from pydantic import ValidationError

from inspector.analysis.parity import suggest_bindings
from inspector.browser.adapter_messages import with_secrets
from inspector.core.page.connection import Connection
from inspector.model.errors import SiteError
from inspector.model.forms import Form
from inspector.model.parity import PickedElement
from inspector.model.values import storable


async def forms(connection: Connection) -> list[Form]:
    found = []
    for document in connection.session.documents:
        with suppress(SiteError, TimeoutError, ValidationError):
            listed = storable(await document.ask("forms", timeout=connection.settings.timeout))
            found += [Form.model_validate(form | {"frame_name": document.name}) for form in listed]
    return [connection.recorder.redactor.scrub(form) for form in found]


async def pick(connection: Connection, x: float, y: float) -> PickedElement | None:
    main, redactor = connection.observer.main, connection.recorder.redactor
    picked = main and with_secrets(await main.ask("pick", x, y, timeout=connection.settings.timeout))
    if not isinstance(picked, dict):
        return None
    selector, rendered = str(picked.get("selector")), picked.get("rendered")
    suggestions = suggest_bindings(selector, rendered, connection.observer.mirror.state)
    rendered = redactor.redact_value(rendered)
    return redactor.scrub(PickedElement(selector=selector, rendered=rendered, suggestions=suggestions))

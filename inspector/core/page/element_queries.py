"""What the adapter can tell of a page's elements when it is asked."""

import logging
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from inspector.analysis.parity import check, suggest_bindings
from inspector.browser.adapter_messages import with_secrets
from inspector.core.page.connection import PageConnection
from inspector.model.controls import Control
from inspector.model.errors import SiteError
from inspector.model.forms import Form
from inspector.model.parity import Binding, InferredRow, PickedElement
from inspector.model.paths import plain_segments
from inspector.model.values import storable

T = TypeVar("T")
_log = logging.getLogger(__name__)
_PICKED = TypeAdapter(list[PickedElement | None])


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


async def controls(connection: PageConnection, avoided: list[str]) -> list[Control]:
    return await _ask_main(connection, "pressable", TypeAdapter(list[Control]), avoided)


async def marked_values(connection: PageConnection) -> list[tuple[str, str]]:
    return await _ask_main(connection, "markedValues", TypeAdapter(list[tuple[str, str]]))


async def _ask_main(
    connection: PageConnection, question: str, shape: TypeAdapter[list[T]], *args: object
) -> list[T]:
    if (main := connection.observer.main) is None:
        return []
    try:
        listed = shape.validate_python(
            storable(await main.ask(question, *args, timeout=connection.settings.timeout))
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


async def with_bindings(connection: PageConnection, rows: list[InferredRow]) -> list[InferredRow]:
    paths = {row.screen: at[1:] for row in rows if row.proposal and (at := plain_segments(row.screen))}
    if not paths or (main := connection.observer.main) is None:
        return rows
    try:
        answer = await main.ask("pickTexts", list(paths.values()), timeout=connection.settings.timeout)
        picked = dict(zip(paths, _PICKED.validate_python(storable(answer)), strict=False))
    except (SiteError, TimeoutError, ValidationError) as error:
        _log.debug("The page could not be asked for selectors: %s", type(error).__name__)
        return rows
    # A selector with a secret in it would be written to the project file.
    scrub = connection.recorder.redactor.scrub
    safe = {path: each for path, each in picked.items() if each and scrub(each.selector) == each.selector}
    return [row.model_copy(update={"binding": _binding_for(row, safe.get(row.screen))}) for row in rows]


def _binding_for(row: InferredRow, element: PickedElement | None) -> Binding | None:
    """A binding reads the whole element, which may say more than the text does, or have moved on."""
    if element is None or row.proposal is None:
        return None
    trial = check(Binding(selector=element.selector, path="shown"), element.rendered, {"shown": row.shown})
    return (
        row.proposal.model_copy(update={"selector": element.selector}) if trial.verdict == "match" else None
    )

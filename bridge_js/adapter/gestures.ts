/** A person's clicks, typing and keys. Each becomes a cause before any listener of the page runs. */

import { begin, type Cause, current, enter, report, settle } from "./causes";
import { clearTimer, intercept, listen, setTimer } from "./natives";
import { deliver } from "./outbox";
import type { GestureKind, Plain } from "./protocol";
import { actionSelector, nameOf } from "./selectors";
import { pauseReading, resumeReading } from "./state";
import { controlValue, isControl, isToggle } from "./ui/controls";

const TYPING_PAUSE_MS = 1200;
const PRESSABLE = "button, a, summary, label, input, select, textarea, [role], [onclick], [tabindex]";
const EDITING_KEYS = /^(.|Backspace|Delete|Home|End|Arrow(Left|Right)|Dead|Process|Unidentified)$/u;
const IGNORED_KEYS = new Set(["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Tab"]);

interface Described {
  selector: string;
  name: string;
}

let typing: (Described & { cause: Cause; field: HTMLElement; value: Plain; timer?: number }) | undefined;
let pressing: (Described & { cause: Cause; element: Element }) | undefined;
/** The last press of a key or a pointer, until it settles. The clicks that follow from it are part of it. */
let underWay: Cause | undefined;
let clickedByScript = false;
const dispatchedByPage = new WeakSet<Event>();

export function watchGestures(): void {
  intercept(EventTarget.prototype, "dispatchEvent", (dispatch, args) => {
    if (args[0] instanceof Event) dispatchedByPage.add(args[0]);
    return dispatch(...args);
  });
  // The `input` that follows a script's click on a checkbox is marked trusted, as a person's is.
  intercept(HTMLElement.prototype, "click", (click) => {
    clickedByScript = true;
    click();
    clickedByScript = false;
  });
  onPerson("beforeinput", onBeforeInput);
  onPerson("pointerdown", onPointerDown);
  onPerson("click", onClick);
  onPerson("keydown", onKeyDown);
  onPerson("focusout", commitTyping);
  for (const type of ["pointerup", "pointercancel"]) onPerson(type, onPointerUp);
  // Test drivers choose options and dates with untrusted events, from a script world that is not the page's.
  listen(window, "input", (event) => dispatchedByPage.has(event) || onInput(targetOf(event), event));
}

function onPerson<E extends Event>(type: string, handle: (element: Element, event: E) => void): void {
  listen<E>(window, type, (event) => event.isTrusted && handle(targetOf(event), event));
}

function targetOf(event: Event): Element {
  return event.composedPath().find((node) => node instanceof Element) ?? document.documentElement;
}

function describe(element: Element): Described {
  return { selector: actionSelector(element), name: nameOf(element) };
}

function isEditable(element: Element): element is HTMLElement {
  return (
    (isControl(element) && !isToggle(element)) ||
    (element instanceof HTMLElement && element.isContentEditable)
  );
}

function fieldValue(field: HTMLElement): Plain {
  // biome-ignore lint: only innerText keeps the line breaks that a person typed
  return isControl(field) ? controlValue(field) : field.innerText;
}

function announce(cause: Cause, gesture: GestureKind, target: Described, value?: Plain, form?: string): void {
  report({ type: "gesture", gesture, selector: target.selector, name: target.name, value, form }, cause);
  // At once, since the page may be about to block in a dialog or to leave.
  deliver();
}

function runsNow(cause: Cause): void {
  underWay = cause;
  settle(cause).then(() => {
    if (underWay === cause) underWay = undefined;
  });
}

function onBeforeInput(field: Element): void {
  if (!isEditable(field)) return;
  if (typing?.field === field) enter(typing.cause);
  else startTyping(field, false);
}

function startTyping(field: HTMLElement, begunAlready: boolean): void {
  typing = { cause: begin("gesture", begunAlready), field, value: fieldValue(field), ...describe(field) };
  typing.timer = setTimer(commitTyping, TYPING_PAUSE_MS);
  pauseReading();
}

function onInput(field: Element, event: Event): void {
  if (isToggle(field) && (underWay || clickedByScript)) return;
  if (typing?.field !== field) {
    // Text that arrives without a `beforeinput` was put there by a script's execCommand.
    if (
      !isControl(field) ||
      (event instanceof InputEvent && event.inputType === "insertText" && current.kind === "call")
    )
      return;
    // Without a `beforeinput` or a click, this may be the browser filling in a form tool for an agent.
    const form = field.form?.getAttribute("toolname") ?? undefined;
    if (isToggle(field) && !form) return;
    if (form || field instanceof HTMLSelectElement) {
      const kind = isToggle(field) ? "check" : field instanceof HTMLSelectElement ? "select" : "fill";
      const cause = begin("gesture", true);
      announce(cause, kind, describe(field), controlValue(field), form);
      settle(cause);
      return;
    }
    startTyping(field, true);
  }
  if (!typing) return;
  typing.value = fieldValue(typing.field);
  clearTimer(typing.timer);
  typing.timer = setTimer(commitTyping, TYPING_PAUSE_MS);
}

/** Typing goes on through the page's own timers, and ends when anyone else acts. */
export function interruptTyping(next: Cause): void {
  if (next.kind === "call" || (next.kind === "gesture" && next.id > (typing?.cause.id ?? 0))) commitTyping();
}

export function commitTyping(): void {
  if (!typing) return;
  const typed = typing;
  typing = undefined;
  clearTimer(typed.timer);
  announce(typed.cause, "fill", typed, typed.value);
  enter(typed.cause);
  resumeReading();
  settle(typed.cause);
}

function onPointerDown(target: Element): void {
  finishPress();
  const pressed = target.closest(PRESSABLE) ?? target;
  const element = (pressed instanceof HTMLLabelElement && pressed.control) || pressed;
  underWay = undefined;
  // Entering a field is not a step; what is then typed or chosen in it is.
  if (isEditable(element)) return;
  pressing = { cause: begin("gesture"), element, ...describe(element) };
  const value = isToggle(element) ? element.type === "radio" || !element.checked : undefined;
  announce(pressing.cause, value === undefined ? "click" : "check", pressing, value);
}

function onPointerUp(): void {
  if (pressing) enter(pressing.cause);
  finishPress();
}

function finishPress(): void {
  if (pressing) runsNow(pressing.cause);
  pressing = undefined;
}

/** A click that no pointer led to comes from the keyboard or from assistive technology. */
function onClick(element: Element, event: PointerEvent): void {
  if (underWay || event.pointerType || event.detail > 0 || isEditable(element)) return;
  const cause = begin("gesture", isToggle(element));
  announce(
    cause,
    isToggle(element) ? "check" : "click",
    describe(element),
    isToggle(element) ? element.checked : undefined,
  );
  runsNow(cause);
}

function onKeyDown(element: Element, event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  underWay = undefined;
  const moves =
    element.matches("textarea, select, [type=number], [type=range], [contenteditable]") &&
    /^(Arrow|Enter)/.test(key);
  const edits = isEditable(element) && (EDITING_KEYS.test(key) || (moves && !ctrlKey && !metaKey));
  const clicks =
    (key === " " && element.matches("button, input, summary")) ||
    (isToggle(element) && key.startsWith("Arrow"));
  if (edits || clicks || IGNORED_KEYS.has(key)) return;
  const held = Object.entries({
    Control: ctrlKey,
    Meta: metaKey,
    Alt: altKey,
    Shift: shiftKey && key.length > 1,
  });
  const cause = begin("gesture");
  announce(
    cause,
    "press",
    describe(element),
    [...held.filter(([, down]) => down).map(([name]) => name), key].join("+"),
  );
  runsNow(cause);
}

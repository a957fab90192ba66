/** A person's clicks, typing and keys. Each becomes a cause before any listener of the page runs. */

import { begin, type Cause, current, enter } from "./causes";
import { fillingIn } from "./forms/native-form-calls";
import { toolNameOf } from "./forms/scan";
import { defineHidden, intercept, listen, setTimer } from "./natives";
import { settle } from "./settling";
import { announce, commitTyping, describe, isTypingIn, leave, type } from "./typing";
import { controlValue, isControl, isToggle } from "./ui/controls";

const PRESSABLE = "button, a, summary, label, input, select, textarea, [role], [onclick], [tabindex]";
const EDITING_KEYS = /^(.|Backspace|Delete|Home|End|Arrow(Left|Right)|Dead|Process|Unidentified)$/u;
const IGNORED_KEYS = new Set(["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Tab"]);
// What a key does follows in a later task. Its release may go to another window, so we wait no longer.
const KEY_HELD_MS = 100;

/** A key or a pointer that is down. */
let pressing: Cause | undefined;
/** The last press, until it settles. The clicks that follow from it are part of it. */
let underWay: Cause | undefined;
/** Above zero while a script raises events. Some that follow from them are marked trusted, as a person's are. */
let scripted = 0;

export function watchGestures(): void {
  const asScript = (act: (...args: unknown[]) => unknown, args: unknown[]) => {
    scripted++;
    try {
      return act(...args);
    } finally {
      scripted--;
    }
  };
  intercept(EventTarget.prototype, "dispatchEvent", asScript);
  intercept(HTMLElement.prototype, "click", asScript);
  intercept(Document.prototype, "execCommand", asScript);
  onPerson("beforeinput", onBeforeInput);
  onPerson("pointerdown", onPointerDown);
  onPerson("click", onClick);
  onPerson("keydown", onKeyDown);
  onPerson("change", (field) => current.kind !== "call" && leave(field));
  onPerson("focusout", (field) => isTypingIn(field) && commitTyping());
  for (const release of ["pointerup", "pointercancel", "keyup"]) onPerson(release, onRelease);
  listen(window, "blur", ({ target }) => target === window && finishPress());
  // Test drivers choose options and dates with untrusted events, from a script world that is not the page's.
  listen(window, "input", (event) => scripted || onInput(targetOf(event)));
}

/** Ends what a person has begun, so that all of it can be reported. */
export function finishGestures(): void {
  // A script that was stopped from outside runs no `finally`.
  scripted = 0;
  commitTyping();
}

function onPerson<E extends Event>(name: string, handle: (element: Element, event: E) => unknown): void {
  listen<E>(window, name, (event) => event.isTrusted && !scripted && handle(targetOf(event), event));
}

function targetOf(event: Event): Element {
  return event.composedPath().find((node) => node instanceof Element) ?? document.documentElement;
}

function isEditable(element: Element): element is HTMLElement {
  return (
    (isControl(element) && !isToggle(element)) ||
    (element instanceof HTMLElement && element.isContentEditable)
  );
}

function onBeforeInput(field: Element, { inputType }: InputEvent): void {
  // Enter in a one-line field is announced as a line break, and inserts none.
  const submits = field instanceof HTMLInputElement && inputType === "insertLineBreak";
  if (isEditable(field) && !submits) type(field, false);
}

function onInput(field: Element): void {
  if (isTypingIn(field)) {
    type(field as HTMLElement, true);
    return;
  }
  if (!isControl(field) || (isToggle(field) && underWay)) return;
  // With no `beforeinput` and no click, this may be the browser filling in a form tool for an agent.
  const call = field.form && fillingIn(field.form);
  const form = (field.form && toolNameOf(field.form)) ?? undefined;
  if (call) enter(call);
  else if (form || field instanceof HTMLSelectElement) {
    const kind = isToggle(field) ? "check" : field instanceof HTMLSelectElement ? "select" : "fill";
    const cause = begin("gesture", true);
    announce(cause, kind, describe(field), controlValue(field), form);
    settle(cause);
  } else if (!isToggle(field)) type(field, true);
}

function startPress(begunAlready = false): Cause {
  pressing = underWay = begin("gesture", begunAlready);
  return pressing;
}

function onRelease(): void {
  if (pressing) enter(pressing);
  finishPress();
}

function finishPress(): void {
  const cause = pressing;
  pressing = undefined;
  if (!cause) return;
  settle(cause).then(() => {
    if (underWay === cause) underWay = undefined;
  });
}

function onPointerDown(target: Element, event: PointerEvent): void {
  finishPress();
  underWay = undefined;
  const pressed = target.closest(PRESSABLE) ?? target;
  const element = (pressed instanceof HTMLLabelElement && pressed.control) || pressed;
  // Entering a field is not a step; what is then typed or chosen in it is.
  if (isEditable(element) || event.button !== 0 || element.matches(":disabled")) return;
  const value = isToggle(element) ? element.type === "radio" || !element.checked : undefined;
  // A styled checkbox hides its input, and only the label can be clicked again.
  const reachable = element.checkVisibility() ? element : pressed;
  announce(startPress(), value === undefined ? "click" : "check", describe(reachable), value);
}

/** A click that no pointer led to comes from the keyboard or from assistive technology. */
function onClick(element: Element, event: PointerEvent): void {
  if (underWay && !underWay.successor) enter(underWay);
  if (underWay || event.pointerType || event.detail > 0 || isEditable(element)) return;
  // The browser presses the button of a form that it submits for an agent.
  if (element instanceof HTMLButtonElement && element.form && fillingIn(element.form)) return;
  const checked = isToggle(element) ? element.checked : undefined;
  announce(
    startPress(isToggle(element)),
    checked === undefined ? "click" : "check",
    describe(element),
    checked,
  );
  finishPress();
}

function onKeyDown(element: Element, event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey } = event;
  if (IGNORED_KEYS.has(key)) return;
  finishPress();
  underWay = undefined;
  const multiline = element instanceof HTMLTextAreaElement || (isEditable(element) && !isControl(element));
  if (key === "Enter" && multiline && !ctrlKey && !metaKey) {
    // A new line, unless the page takes the key for itself, as a chat box does to send.
    defineHidden(event, "preventDefault", () => {
      if (!event.defaultPrevented) pressKey(element, event);
      Event.prototype.preventDefault.call(event);
    });
    return;
  }
  const moves = multiline || element.matches("select, input:not([type=text], [type=search])[type]");
  const edits = isEditable(element) && (EDITING_KEYS.test(key) || (moves && key.startsWith("Arrow")));
  const clicks =
    (key === " " && element.matches("button, input, summary")) ||
    (isToggle(element) && key.startsWith("Arrow"));
  if (!edits && !clicks) pressKey(element, event);
}

function pressKey(element: Element, { key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): void {
  const modifiers = { Control: ctrlKey, Meta: metaKey, Alt: altKey, Shift: shiftKey && key.length > 1 };
  const held = Object.entries(modifiers).flatMap(([name, down]) => (down ? [name] : []));
  const cause = startPress();
  announce(cause, "press", describe(element), [...held, key].join("+"));
  setTimer(() => pressing === cause && finishPress(), KEY_HELD_MS);
}

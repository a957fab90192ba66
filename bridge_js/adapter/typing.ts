/** A person's typing, which is one gesture with the value that was left in the field. */

import { begin, type Cause, enter, report } from "./causes";
import { clearTimer, setTimer } from "./natives";
import { deliver } from "./outbox";
import type { GestureKind, Plain } from "./protocol";
import { continueGesture, settle } from "./settling";
import { pauseReading, resumeReading } from "./state/reporting";
import { controlValue, isControl } from "./ui/controls";
import { actionSelector, nameOf } from "./ui/selectors";

const TYPING_PAUSE_MS = 1200;

export interface Described {
  selector: string;
  name: string;
}

interface Typing extends Described {
  cause: Cause;
  field: HTMLElement;
  value?: Plain;
  timer?: number;
}

let typing: Typing | undefined;
let committed: Typing | undefined;

export function describe(element: Element): Described {
  return { selector: actionSelector(element), name: nameOf(element) };
}

export function announce(
  cause: Cause,
  gesture: GestureKind,
  on: Described,
  value?: Plain,
  form?: string,
): void {
  report({ type: "gesture", gesture, selector: on.selector, name: on.name, value, form }, cause);
  // At once, since the page may be about to block in a dialog or to leave.
  deliver();
}

export function isTypingIn(field: Element): boolean {
  return typing?.field === field;
}

/** Starts typing or goes on with it. With `begunAlready`, the field has changed before we heard of it. */
export function type(field: HTMLElement, begunAlready: boolean): void {
  if (typing?.field === field) enter(typing.cause);
  else {
    typing = { cause: begin("gesture", begunAlready), field, ...describe(field) };
    pauseReading();
  }
  // biome-ignore lint: only innerText keeps the line breaks that a person typed
  typing.value = isControl(field) ? controlValue(field) : field.innerText;
  clearTimer(typing.timer);
  typing.timer = setTimer(commitTyping, TYPING_PAUSE_MS);
}

/** A field's `change` comes when it is left, maybe long after the last key, and is still the typing's doing. */
export function leave(field: Element): void {
  if (typing?.field === field) enter(typing.cause);
  else if (committed?.field === field) continueGesture(committed.cause);
}

/** Typing goes on through the page's own timers, and ends when anyone else acts. */
export function interruptTyping(next: Cause): void {
  if (next.kind === "call" || (next.kind === "gesture" && next.id > (typing?.cause.id ?? 0))) commitTyping();
}

export function commitTyping(): void {
  if (!typing) return;
  const typed = typing;
  committed = typed;
  typing = undefined;
  clearTimer(typed.timer);
  announce(typed.cause, "fill", typed, typed.value);
  enter(typed.cause);
  resumeReading();
  settle(typed.cause);
}

/** Follows calls to the browser's own form tools, which run no `execute` that could be wrapped. */

import { begin, type Cause, enter, report } from "../causes";
import { intercept, listen } from "../natives";
import { deliver } from "../outbox";
import { answering, waitWith } from "../tools/calls";
import { AWAITS_SUBMIT, formNamed, toolNameOf } from "./scan";

interface FormCall {
  name: string;
  cause: Cause;
  /** The browser has not yet said that it has filled in the form. */
  filling: boolean;
  submitted?: boolean;
  release?: () => void;
}

let calls: FormCall[] = [];

function openCalls(name: string | null): FormCall[] {
  calls = calls.filter(({ cause }) => !cause.settling);
  return calls.filter((call) => call.name === name);
}

/** Opens the cause of a call that the inspector is about to make. */
export function expectCall(name: string): Cause {
  const cause = begin("call");
  calls.push({ name, cause, filling: true });
  return cause;
}

/** The call for which the browser is filling in this form, if we were told to expect one. */
export function fillingIn(form: HTMLFormElement): Cause | undefined {
  return openCalls(toolNameOf(form)).find((call) => call.filling)?.cause;
}

/** Somebody else's call is first seen when the form is submitted, or left to wait. */
function noticeCall(name: string): FormCall {
  const call = { name, cause: begin("call", true), filling: true };
  calls.push(call);
  report({ type: "form", tool: name });
  deliver();
  return call;
}

export function watchNativeForms(context: EventTarget): void {
  const answeredBy = new WeakMap<Event, Cause>();
  const onSubmit = (event: Event) => {
    const name = event.target instanceof HTMLFormElement ? toolNameOf(event.target) : null;
    if (name === null || !Reflect.get(event, "agentInvoked")) return;
    const unsubmitted = openCalls(name).filter((call) => !call.submitted);
    const call = unsubmitted.find((each) => each.filling) ?? unsubmitted.at(-1) ?? noticeCall(name);
    call.submitted = true;
    answeredBy.set(event, call.cause);
    if (call.release) call.release();
    else enter(call.cause);
  };
  const onActivated = (event: Event) => {
    const name = String(Reflect.get(event, "toolName"));
    const form = formNamed(name);
    const expected = openCalls(name).find((each) => each.filling);
    const waits = form?.matches(":tool-form-active") && !form.hasAttribute("toolautosubmit");
    const call = expected ?? (waits ? noticeCall(name) : undefined);
    if (!call) return;
    call.filling = false;
    if (waits && !call.submitted) call.release = waitWith(call.cause, AWAITS_SUBMIT);
  };
  listen(window, "submit", onSubmit);
  // Chromium 150 fires it on the window.
  for (const target of [context, window]) listen(target, "toolactivated", onActivated);
  intercept(SubmitEvent.prototype, "respondWith", (respond, [response], event) => {
    respond(response);
    const cause = answeredBy.get(event);
    if (cause) answering(cause, () => Promise.resolve(response));
  });
}

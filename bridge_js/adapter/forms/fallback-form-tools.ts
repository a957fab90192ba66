/** Makes tools of `<form toolname>` for a browser that does not. */

import { current } from "../causes";
import { afterTurn, defineHidden, listen, stringify } from "../natives";
import { waitWith } from "../tools/calls";
import type { SuppliedModelContext } from "../tools/fallback-model-context";
import { registerObserved } from "../tools/registration";
import type { ToolDefinition } from "../tools/types";
import { fill } from "./fill";
import { CallCancelled, CallRefused } from "./form-call-errors";
import { AWAITS_SUBMIT } from "./scan";
import { controlsOf, schemaOf, submitButtonOf } from "./schema";

const NO_BUTTON =
  "No submit button was found, but for a form without `toolautosubmit`, there must be a submit button";
const NO_RESPONSE =
  "The site has a programming error: it called preventDefault() on the 'submit' event, " +
  "without also calling respondWith() with the tool result";

interface PendingCall {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
  release?: () => void;
}

const { requestSubmit } = HTMLFormElement.prototype;
const pending = new WeakMap<EventTarget, PendingCall>();
const agentSubmits = new WeakMap<Event, { response?: Promise<unknown> }>();

/** Returns what keeps the context's tools in step with the page's forms. */
export function supplyForms(context: SuppliedModelContext): (forms: Map<string, HTMLFormElement>) => void {
  extendSubmitEvent();
  listenTo(window);
  const offered = new Map<HTMLFormElement, { stamp: string; lifetime: AbortController }>();
  return (forms) => {
    const wanted = new Map([...forms].map(([name, form]) => [form, definitionOf(name, form)]));
    for (const [form, { stamp, lifetime }] of offered) {
      if (stringify(wanted.get(form)) === stamp) continue;
      offered.delete(form);
      lifetime.abort();
      if (!wanted.has(form)) take(form)?.reject(new CallCancelled("The form was removed."));
    }
    for (const [form, tool] of wanted) {
      if (offered.has(form)) continue;
      const lifetime = new AbortController();
      const options = { signal: lifetime.signal };
      offered.set(form, { stamp: stringify(tool), lifetime });
      // A form's events do not leave its shadow root.
      if (form.getRootNode() !== document) listenTo(form.getRootNode());
      const registration = registerObserved(
        tool,
        options,
        (copy) => context.add(copy, options),
        "declarative",
      );
      (registration as Promise<void>).catch(() => {});
    }
  };
}

function definitionOf(name: string, form: HTMLFormElement): ToolDefinition {
  return {
    name,
    title: form.getAttribute("tooltitle") ?? undefined,
    description: form.getAttribute("tooldescription") ?? "",
    inputSchema: schemaOf(form),
    annotations: form.hasAttribute("toolautosubmit") ? { autosubmit: true } : undefined,
    execute: (input, options) => call(form, input as object, options?.signal),
  };
}

function call(form: HTMLFormElement, input: object, signal?: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const automatic = form.hasAttribute("toolautosubmit");
    const button = submitButtonOf(form);
    if (!automatic && !button) throw new CallRefused(NO_BUTTON);
    fill(form, input);
    take(form)?.reject(new CallCancelled("A later call to the form took its place."));
    const open: PendingCall = { resolve, reject };
    pending.set(form, open);
    if (signal) {
      listen(signal, "abort", () => pending.get(form) === open && take(form)?.reject(new CallCancelled("")));
    }
    if (automatic) {
      requestSubmit.call(form, button);
      take(form)?.reject(new CallRefused("The form could not be submitted."));
    } else {
      button?.focus();
      open.release = waitWith(current, AWAITS_SUBMIT);
    }
  });
}

function take(form: EventTarget | null): PendingCall | undefined {
  const open = form ? pending.get(form) : undefined;
  if (form) pending.delete(form);
  return open;
}

function listenTo(root: EventTarget): void {
  listen(root, "submit", onSubmit);
  listen(root, "reset", onReset);
  listen(root, "invalid", onInvalid);
}

function onReset({ target }: Event): void {
  take(target)?.reject(new CallCancelled("Tool execution cancelled by a form reset"));
}

function onInvalid({ target }: Event): void {
  const form: HTMLFormElement | null = Reflect.get(target ?? {}, "form");
  if (!form || !pending.has(form)) return;
  const invalid = controlsOf(form).filter((control) => control.willValidate && !control.validity.valid);
  const reasons = invalid.map((control) => `${control.name}: ${control.validationMessage}. `);
  take(form)?.reject(new CallRefused(`Form validation failed: ${reasons.join("")}`));
}

function onSubmit(event: Event): void {
  const open = event.isTrusted ? take(event.target) : undefined;
  if (!open) return;
  const form = event.target as HTMLFormElement;
  const submit: { response?: Promise<unknown> } = {};
  agentSubmits.set(event, submit);
  open.release?.();
  afterTurn(() => {
    const leaves =
      form.getAttribute("method") !== "dialog" && /^(_self)?$/.test(form.getAttribute("target") ?? "");
    if (submit.response) open.resolve(submit.response);
    else if (event.defaultPrevented) open.reject(new CallRefused(NO_RESPONSE));
    // A form that navigates answers with its next page.
    else if (!leaves) open.resolve(null);
  });
}

function extendSubmitEvent(): void {
  Object.defineProperty(SubmitEvent.prototype, "agentInvoked", {
    configurable: true,
    get(this: Event) {
      return agentSubmits.has(this);
    },
  });
  defineHidden(SubmitEvent.prototype, "respondWith", function (this: Event, response: unknown) {
    const submit = agentSubmits.get(this);
    if (!submit || !this.defaultPrevented) {
      throw new DOMException(
        "respondWith() needs an agent's submit, and preventDefault() first.",
        "InvalidStateError",
      );
    }
    submit.response = Promise.resolve(response).catch((cause) => {
      throw new CallRefused("respondWith promise was rejected", { cause });
    });
    submit.response.catch(() => {});
  });
}

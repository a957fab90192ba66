/** What the inspector can ask of a document. inspector/browser/document.py is the caller. */

import { causeWithId, enter, enterLikeliest, openCauses, PAGE } from "./causes";
import { expectCall } from "./forms/native-form-calls";
import { describeForms, formNamed } from "./forms/scan";
import { fieldsOf, submitButtonOf } from "./forms/schema";
import { now, parse } from "./natives";
import { deliver, disconnect, heard } from "./outbox";
import { highlight, pick, pickTexts, setBindings } from "./parity-bindings";
import { type BindingReport, config } from "./protocol";
import { scheduling } from "./race-scheduling";
import { pendingOf, quiet, settle } from "./settling";
import { capture } from "./state/capture";
import { flush, refresh } from "./state/flush";
import { readState } from "./state/reporting";
import { olderTools, supplied } from "./tools";
import { claims, registered } from "./tools/registration";
import { stay } from "./tracing/navigation";
import { awaitScripts, scriptLoaded } from "./tracing/scripts";
import { isSecret } from "./ui/controls";
import { markedValues, pressable } from "./ui/pressable";

// A tool that heeds its signal needs a few tasks to close its dialog and answer.
const STOPPING_MS = 100;

const running = new Map<number, AbortController>();
let submitButton: Element | undefined;

export const control = {
  document,
  flush,
  refresh,
  deliver,
  heard,
  parse,
  scheduling,
  stay,
  awaitScripts,
  scriptLoaded,
  pick,
  pickTexts,
  highlight,
  olderTools,
  forms: describeForms,
  pressable,
  markedValues,

  /** Sends what has queued up. False if this adapter was put here by an earlier inspector. */
  resume(session: string): boolean {
    readState(true);
    deliver();
    return config.session === session;
  },

  setBindings(bindings: BindingReport[]): void {
    setBindings(bindings);
    readState(false);
    deliver();
  },

  /** Calls a tool that the browser does not know. Its outcome is reported as any call's is. */
  invoke(name: string, input: unknown, ticket: number): boolean {
    const tool = registered.get(name);
    const lifetime = new AbortController();
    running.set(ticket, lifetime);
    const { signal } = lifetime;
    (async () =>
      supplied && claims.has(name) ? supplied.run(name, input, signal) : tool?.observed(input, { signal }))()
      .catch(() => {})
      .finally(() => running.delete(ticket));
    return tool !== undefined;
  },

  cancel(ticket: number): void {
    running.get(ticket)?.abort();
  },

  /** Runs a read-only tool for its result, as no call at all. */
  async peek(name: string): Promise<unknown> {
    const tool = registered.get(name);
    if (!tool) throw new Error(`the page has no tool ${name}`);
    enter(PAGE);
    return capture(await tool.execute({}, { signal: new AbortController().signal }));
  },

  /** Opens a cause for a call that we will not see start: to a native form, or to a tool older than we are. */
  expectCall: (name: string): number => expectCall(name).id,

  /** The parameters of a form tool that go into password and card fields. */
  secretParameters(name: string): string[] {
    const form = formNamed(name);
    return (form ? fieldsOf(form) : []).filter(isSecret).map((field) => field.name);
  },

  /** Leaves a form tool's submit button where `takeSubmitButton` finds it, in this frame alone. */
  offerSubmitButton(name: string): void {
    const form = formNamed(name);
    submitButton = form && submitButtonOf(form);
  },

  takeSubmitButton(): Element | undefined {
    const button = submitButton;
    submitButton = undefined;
    return button;
  },

  /** What a browser gives an agent whose call led to this page. */
  linkedData: (): unknown[] =>
    [...document.querySelectorAll('script[type="application/ld+json"]')].flatMap((script) => {
      try {
        return [parse(script.textContent)];
      } catch {
        return [];
      }
    }),

  trialTokens: (): string[] =>
    [...document.querySelectorAll<HTMLMetaElement>('meta[http-equiv="origin-trial" i]')].map(
      (meta) => meta.content,
    ),

  /** Ends such a call, and whatever filling in its form set going. */
  async settle(id: number | null): Promise<void> {
    const ending = [...openCauses].filter((cause) => cause.id === id || cause.settling);
    await Promise.all(ending.map(settle));
    flush();
  },

  /** The call goes on, but nobody waits for it. Returns what is pending of it once it has had time to stop. */
  async setAside(id: number | null, forGood: boolean): Promise<string[]> {
    const cause = causeWithId(id);
    if (cause && !forGood) await quiet(cause, now() + STOPPING_MS);
    flush();
    if (!cause) return [];
    cause.dormant = cause.abandoned = true;
    if (forGood) settle(cause);
    enterLikeliest();
    return cause.settling ? pendingOf(cause) : ["the tool's own code", ...pendingOf(cause)];
  },

  detach: disconnect,
};

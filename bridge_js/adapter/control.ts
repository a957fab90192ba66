/** What the inspector can ask of a document. inspector/browser/document.py is the caller. */

import { highlight, pick, setBindings } from "./bindings";
import { capture } from "./capture";
import { begin, enter, enterLikeliest, openCauses, PAGE, settle } from "./causes";
import { commitTyping } from "./gestures";
import { deliver, disconnect } from "./outbox";
import { type BindingReport, config } from "./protocol";
import { readState, stateChanged } from "./state";
import { registered } from "./tools/registration";
import { rereadUi } from "./ui/watch";

const running = new Map<number, AbortController>();

const causeWithId = (id: number | null) => [...openCauses].find((cause) => cause.id === id);

function flush(): void {
  commitTyping();
  readState(true);
  deliver();
}

export const control = {
  document,
  flush,
  pick,
  highlight,

  /** Sends what has queued up. False if this adapter was put here by an earlier inspector. */
  resume(session: string): boolean {
    deliver();
    stateChanged();
    return config.session === session;
  },

  /** Reads the whole screen again. A verdict must not rest on what an observer may have missed. */
  refresh(): void {
    rereadUi();
    flush();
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
    (async () => tool?.observed(input, { signal: lifetime.signal }))()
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
  expectCall: (): number => begin("call").id,

  /** Ends such a call, and whatever filling in its form set going. */
  async settle(id: number | null): Promise<void> {
    const ending = [...openCauses].filter((cause) => cause.id === id || cause.settling);
    await Promise.all(ending.map(settle));
    flush();
  },

  /** The call goes on, but nobody waits for it. Only what it provably does is still credited to it. */
  setAside(id: number | null, forGood: boolean): void {
    flush();
    const cause = causeWithId(id);
    if (cause) cause.dormant = true;
    if (cause && forGood) settle(cause);
    enterLikeliest();
  },

  detach: disconnect,
};

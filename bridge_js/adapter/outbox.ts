/** Sends messages in batches, because one binding call for each would cost more than all else together. */

import { clearTimer, defineHidden, microtask, setTimer, stringify } from "./natives";
import type { Message } from "./protocol";

const BINDING = "__webmcpInspectorSend";
const BATCH_MS = 16;
const LARGEST_BATCH = 500;
// JSON.stringify escapes only lone surrogates, and they are not text in any other language.
const LONE_SURROGATE = /(\\\\)|\\ud[89a-f][0-9a-f]{2}/g;

let send: ((batch: string) => void) | undefined;
let timer: number | undefined;
let eager = false;
export let undelivered: Message[] = [];

/** In a popup or another process's frame, the inspector's binding arrives a moment after we do. */
export function isConnected(): boolean {
  if (!send && BINDING in globalThis) {
    send = Reflect.get(globalThis, BINDING);
    defineHidden(globalThis, BINDING, send);
  }
  return send !== undefined;
}

export function disconnect(): void {
  send = () => {};
}

export function post(message: Message): void {
  undelivered.push(message);
  if (undelivered.length >= LARGEST_BATCH) deliver();
  else if (eager) microtask(deliver);
  else timer ??= setTimer(deliver, BATCH_MS);
}

/** While the document is on its way out, a batch would never leave. */
export function deliverEagerly(on: boolean): void {
  eager = on;
  deliver();
}

export function deliver(): void {
  clearTimer(timer);
  timer = undefined;
  if (undelivered.length === 0 || !isConnected()) return;
  const batch = stringify(undelivered);
  undelivered = [];
  send?.(batch.includes("\\ud") ? batch.replace(LONE_SURROGATE, (_, slash) => slash ?? "\ufffd") : batch);
}

/** Sends messages in batches, because one binding call for each would cost more than all else together. */

import { clearTimer, defineHidden, microtask, setTimer, stringify } from "./natives";
import type { Message } from "./protocol";

const BINDING = "__webmcpInspectorSend";
const BATCH_MS = 16;
// Work for the inspector is counted in messages, and a long one counts as several.
const CHARACTERS_PER_MESSAGE = 5000;
const LARGEST_BATCH = 200;
const MARK_EVERY = 2000;
const LONGEST_BACKLOG = 20_000;
// JSON.stringify escapes only lone surrogates, and they are not text in any other language.
const LONE_SURROGATE = /(\\\\)|\\ud[89a-f][0-9a-f]{2}/g;

let send: ((batch: string) => void) | undefined;
let timer: number | undefined;
let eager = false;
let undelivered: { message: Message; text: string }[] = [];
const work = { posted: 0, delivered: 0, marked: 0, heard: 0 };

/** In a popup or another process's frame, the inspector's binding arrives a moment after we do. */
export function isConnected(): boolean {
  if (!send && BINDING in window) {
    send = window[BINDING] as typeof send;
    defineHidden(window, BINDING, send);
  }
  return send !== undefined;
}

export function disconnect(): void {
  send = () => {};
}

/** Whether the page is producing more than the inspector gets through. */
export function isBacklogged(): boolean {
  return work.posted - work.heard > LONGEST_BACKLOG;
}

/** The inspector has dealt with everything up to this mark. */
export function heard(mark: number): void {
  work.heard = mark;
}

export function post(message: Message): void {
  const text = serialised(message);
  undelivered.push({ message, text });
  work.posted += Math.ceil(text.length / CHARACTERS_PER_MESSAGE);
  if (work.posted - work.marked >= MARK_EVERY) {
    work.marked = work.posted;
    post({ type: "mark", at: work.marked, cause: 0 });
  } else if (work.posted - work.delivered >= LARGEST_BATCH) deliver();
  else if (eager) microtask(deliver);
  else timer ??= setTimer(deliver, BATCH_MS);
}

/** Credits the transitions that have not left yet to another cause, as a guess. */
export function reassign(from: number, to: number): void {
  for (const entry of undelivered) {
    if (entry.message.type === "transition" && entry.message.cause === from) {
      entry.message = { ...entry.message, cause: to, uncertain: true };
      entry.text = serialised(entry.message);
    }
  }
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
  const batch = `[${undelivered.map((entry) => entry.text).join()}]`;
  undelivered = [];
  work.delivered = work.posted;
  send?.(batch.includes("\\ud") ? batch.replace(LONE_SURROGATE, (_, slash) => slash ?? "\ufffd") : batch);
}

function serialised(message: Message): string {
  // Some old libraries give every array a `toJSON`. A replacer can still reach the array itself.
  return "toJSON" in undelivered ? stringify(message, withoutToJson) : stringify(message);
}

function withoutToJson(this: Record<string, unknown>, key: string): unknown {
  return this[key];
}

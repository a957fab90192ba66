/** Reports what is new in the conversations that a site declares. */

import type { AttachedApp, Thread } from "../sdk/src/hook";
import { report } from "./causes";
import { messageOf } from "./natives";
import { isConnected } from "./outbox";
import type { ThreadReport } from "./protocol";
import { isPaused } from "./state/reporting";

const MOST_THREADS = 200;
const MOST_MESSAGES = 2000;
const LONGEST_TEXT = 20_000;
const LONGEST_NAME = 500;

interface Reported {
  heading: string;
  texts: Map<string, string>;
}

let reported = new Map<string, Reported>();
let complained = false;

/** A reply that streams in changes with every token, so a known message is read again only `withEdits`. */
export function reportThreads(app: AttachedApp | undefined, withEdits: boolean, action?: string): void {
  if (!app?.threads || isPaused() || !isConnected()) return;
  const threads: ThreadReport[] = [];
  const seen = new Map<string, Reported>();
  try {
    for (const thread of newest(app.threads(), MOST_THREADS, "threads")) {
      const news = newsOf(thread, seen, withEdits);
      if (news) threads.push(news);
    }
    reported = seen;
  } catch (error) {
    complain(messageOf(error));
    reported = new Map([...reported, ...seen]);
  }
  if (threads.length > 0) report({ type: "threads", threads, action });
}

function newsOf(thread: Thread, seen: Map<string, Reported>, withEdits: boolean): ThreadReport | undefined {
  const id = idOf(thread, seen, "thread");
  const title = cut(thread.title, LONGEST_NAME);
  const status = cut(thread.status, LONGEST_NAME);
  const before = reported.get(id);
  const now: Reported = { heading: `${title}\n${status}`, texts: new Map() };
  const messages: ThreadReport["messages"] = [];
  for (const message of newest(thread.messages, MOST_MESSAGES, "messages")) {
    const key = idOf(message, now.texts, "message");
    const known = before?.texts.get(key);
    const text = known !== undefined && !withEdits ? known : String(message.text ?? "");
    now.texts.set(key, text);
    if (text !== known)
      messages.push({ id: key, actor: cut(message.actor, LONGEST_NAME), text: cut(text, LONGEST_TEXT) });
  }
  seen.set(id, now);
  return messages.length > 0 || now.heading !== before?.heading ? { id, title, status, messages } : undefined;
}

function idOf(item: { id: string | number }, taken: Map<string, unknown>, noun: string): string {
  const id = String(item.id ?? "");
  if (!id || id.length > LONGEST_NAME || taken.has(id))
    throw new Error(`a ${noun} has no short id of its own`);
  return id;
}

function newest<T>(items: readonly T[], most: number, noun: string): readonly T[] {
  if (!Array.isArray(items)) throw new Error(`the ${noun} are not a list`);
  if (items.length <= most) return items;
  complain(`only the last ${most} ${noun} are read`);
  return items.slice(-most);
}

/** Between words, since the inspector would not recognise half of a token as a secret. */
function cut(value: unknown, length: number): string {
  const text = String(value ?? "");
  return text.length <= length ? text : `${text.slice(0, text.lastIndexOf(" ", length) + 1)}…`;
}

function complain(detail: string): void {
  if (!complained) report({ type: "problem", code: "threads-unreadable", detail });
  complained = true;
}

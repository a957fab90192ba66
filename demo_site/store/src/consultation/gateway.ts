/** The page's side of the public gateway. */

import type { Refusal } from "@webmcp-inspector/sdk";
import type { Message, Status } from "./state";

export interface ThreadView {
  ok: true;
  thread_id: string;
  status: Status;
  message_count: number;
  messages: (Message & { reply_to?: number })[];
  posted?: number;
}

const UNAVAILABLE: Refusal = {
  ok: false,
  code: "SERVICE_UNAVAILABLE",
  error: "The consultation service is unavailable. The shop still works; try again later.",
};
const GIVE_UP_MS = 30_000;

/** Posts that may or may not have arrived. Sent again, each keeps its request id, and is not posted twice. */
const unconfirmed = new Map<string, string>();

const threadPath = (id: string) => `threads/${encodeURIComponent(id)}`;

async function request(path: string, signal?: AbortSignal, body?: object): Promise<ThreadView | Refusal> {
  try {
    const response = await fetch(`api/${path}`, {
      signal: AbortSignal.any([AbortSignal.timeout(GIVE_UP_MS), ...(signal ? [signal] : [])]),
      ...(body && {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
      }),
    });
    return response.status >= 500 ? UNAVAILABLE : { ok: response.ok, ...(await response.json()) };
  } catch {
    signal?.throwIfAborted();
    return UNAVAILABLE;
  }
}

export const readThread = (id: string, signal?: AbortSignal) => request(threadPath(id), signal);

export async function postMessage(
  door: "agent" | "breeze",
  { thread_id, message, after }: { thread_id?: string; message: string; after: number },
  signal: AbortSignal,
): Promise<ThreadView | Refusal> {
  const path = `${door}/${thread_id ? `${threadPath(thread_id)}/messages` : "threads"}`;
  const key = `${path} ${message}`;
  const request_id = unconfirmed.get(key) ?? crypto.randomUUID();
  unconfirmed.delete(key);
  let answer: ThreadView | Refusal = UNAVAILABLE;
  try {
    answer = await request(`${path}?after=${after}`, signal, { message, request_id });
    return answer;
  } finally {
    if (answer === UNAVAILABLE) unconfirmed.set(key, request_id);
  }
}

export const openEvents = (id: string, after: number) =>
  new EventSource(`api/${threadPath(id)}/events?after=${after}`);

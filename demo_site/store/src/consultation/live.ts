/** Brings a thread's messages into the store, each once, in order and as a transition of its own. */

import type { Dispatch } from "@reduxjs/toolkit";
import type { State } from "../state";
import { openEvents, readThread } from "./gateway";
import { consultation, findThread, type Message } from "./state";

interface Store {
  getState(): State;
  dispatch: Dispatch;
}

const REMEMBERED = "halden.thread";
const RECONNECT_MS = 2000;

let posting = 0;
const held: (() => void)[] = [];

export const knownMessages = ({ getState }: Store, id?: string) =>
  findThread(getState().consultation, id)?.messages.length ?? 0;

export function receive(store: Store, thread_id: string, messages: readonly Message[], show: boolean): void {
  for (const { id, actor, text } of messages) {
    if (id !== knownMessages(store, thread_id) + 1) continue;
    store.dispatch(consultation.messageAdded({ thread_id, message: { id, actor, text }, show }));
  }
}

/** The stream could overtake a post's own answer, and its messages would then seem to have no cause. */
export async function holdingStream<T>(post: () => Promise<T>): Promise<T> {
  posting++;
  try {
    return await post();
  } finally {
    if (--posting === 0) for (const deliver of held.splice(0)) deliver();
  }
}

function follow(store: Store, id: string): () => void {
  let events: EventSource;
  let retry: number | undefined;
  const reached = (now: boolean) => {
    if (store.getState().consultation.reachable !== now) store.dispatch(consultation.reached(now));
  };
  const connect = () => {
    events = openEvents(id, knownMessages(store, id));
    events.onopen = () => reached(true);
    events.onmessage = ({ data }) => {
      const deliver = () => receive(store, id, [JSON.parse(data)], false);
      if (posting) held.push(deliver);
      else deliver();
    };
    events.onerror = () => {
      reached(false);
      // The browser tries again after a lost connection, but not after an error status.
      if (events.readyState === EventSource.CLOSED) retry = setTimeout(connect, RECONNECT_MS);
    };
  };
  connect();
  return () => {
    events.close();
    clearTimeout(retry);
  };
}

/** Follows the thread that is in Breeze, and takes up the one in the address or from before a reload. */
export async function keepLive(store: Store & { subscribe(listener: () => void): unknown }): Promise<void> {
  let followed: string | null = null;
  let stop: (() => void) | undefined;
  store.subscribe(() => {
    const id = store.getState().consultation.thread_id;
    if (id === followed) return;
    followed = id;
    stop?.();
    stop = id ? follow(store, id) : undefined;
    if (id) sessionStorage.setItem(REMEMBERED, id);
    else sessionStorage.removeItem(REMEMBERED);
  });

  const earlier = new URLSearchParams(location.search).get("thread") ?? sessionStorage.getItem(REMEMBERED);
  if (!earlier) return;
  const answer = await readThread(earlier);
  if (answer.ok) receive(store, earlier, answer.messages, true);
  else if (answer.code === "UNKNOWN_THREAD") sessionStorage.removeItem(REMEMBERED);
  else if (!followed) store.dispatch(consultation.threadChosen(earlier));
}

import { createSlice, type PayloadAction } from "@reduxjs/toolkit";

export const MAX_MESSAGE = 1000;

export type Actor = "human" | "customer_agent" | "service_agent";
export type Status = "working" | "answered";

export interface Message {
  /** Its place in the thread, from 1. */
  id: number;
  actor: Actor;
  text: string;
}

export interface Thread {
  id: string;
  status: Status;
  messages: Message[];
}

export interface Consultation {
  /** Whether Breeze is showing. */
  open: boolean;
  /** The thread in Breeze. */
  thread_id: string | null;
  threads: Thread[];
  reachable: boolean;
}

const initialState: Consultation = { open: false, thread_id: null, threads: [], reachable: true };

export const findThread = ({ threads }: Consultation, id: string | null | undefined) =>
  threads.find((thread) => thread.id === id);

/** The service replies once to each message. */
export function statusOf(messages: readonly Message[]): Status {
  const replies = messages.filter(({ actor }) => actor === "service_agent").length;
  return 2 * replies < messages.length ? "working" : "answered";
}

export function summarizeConsultation(state: Consultation) {
  const thread = findThread(state, state.thread_id);
  return { ...state, status: thread?.status ?? null, last_message: thread?.messages.at(-1)?.text ?? null };
}

export const consultationSlice = createSlice({
  name: "consultation",
  initialState,
  reducers: {
    messageAdded(state, { payload }: PayloadAction<{ thread_id: string; message: Message; show: boolean }>) {
      const { thread_id: id, message, show } = payload;
      if (!findThread(state, id)) state.threads.push({ id, status: "working", messages: [] });
      const thread = findThread(state, id) as Thread;
      thread.messages.push(message);
      thread.status = statusOf(thread.messages);
      if (show) Object.assign(state, { open: true, thread_id: id });
    },
    threadChosen(state, { payload }: PayloadAction<string | null>) {
      state.thread_id = payload;
    },
    toggled(state, { payload }: PayloadAction<boolean>) {
      state.open = payload;
    },
    reached(state, { payload }: PayloadAction<boolean>) {
      state.reachable = payload;
    },
  },
});

export const consultation = consultationSlice.actions;

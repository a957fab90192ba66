import type { ReduxAction } from "@webmcp-inspector/sdk/redux";
import type { State } from "../state";
import { postMessage, readThread } from "./gateway";
import { holdingStream, knownMessages, receive } from "./live";
import { MAX_MESSAGE } from "./state";

const PAGE_SIZE = 10;
const MESSAGE = {
  type: "string",
  minLength: 1,
  maxLength: MAX_MESSAGE,
  description: "The customer's question, in plain English.",
};
const THREAD_ID = {
  type: "string",
  pattern: "^[A-Za-z0-9_-]+$",
  maxLength: 64,
  description: "The thread_id from request_consultation.",
};

const send: ReduxAction<State>["run"] = (input: { thread_id?: string; message: string }, context) =>
  holdingStream(async () => {
    // Who is speaking follows from how the action was started, and from nothing in its input.
    const door = context.source === "ui" ? "breeze" : "agent";
    const after = knownMessages(context, input.thread_id);
    const answer = await postMessage(door, { ...input, after }, context.signal);
    if (!answer.ok) return answer;
    const { thread_id, status, messages, posted } = answer;
    receive(context, thread_id, messages, true);
    const reply = messages.find(({ reply_to }) => reply_to === posted);
    return { thread_id, status, ...(reply && { reply: reply.text }) };
  });

export const consultationActions: Record<string, ReduxAction<State>> = {
  request_consultation: {
    description:
      "Ask the shop's adviser about products, stock or delivery, in a new thread that the customer can see. Returns a thread_id, and the reply if it is ready.",
    inputSchema: { properties: { message: MESSAGE }, required: ["message"] },
    annotations: { untrustedContentHint: true },
    run: send,
  },
  get_consultation_status: {
    description: `Read a thread's status (working or answered) and up to ${PAGE_SIZE} of its messages, the customer's own included.`,
    inputSchema: {
      properties: {
        thread_id: THREAD_ID,
        after: {
          type: "integer",
          minimum: 0,
          maximum: 1000,
          description: "Read on from the message with this id. By default, the latest messages.",
        },
      },
      required: ["thread_id"],
    },
    annotations: { readOnlyHint: true, untrustedContentHint: true },
    async run({ thread_id, after }: { thread_id: string; after?: number }, { signal }) {
      const answer = await readThread(thread_id, signal);
      if (!answer.ok) return answer;
      return { ...answer, messages: answer.messages.slice(after ?? -PAGE_SIZE).slice(0, PAGE_SIZE) };
    },
  },
  continue_consultation: {
    description: "Add a message to a thread. The adviser remembers what was said in it before.",
    inputSchema: {
      properties: { thread_id: THREAD_ID, message: MESSAGE },
      required: ["thread_id", "message"],
    },
    annotations: { untrustedContentHint: true },
    run: send,
  },
};

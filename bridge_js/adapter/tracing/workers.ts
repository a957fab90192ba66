/** Follows a cause through message ports, and to the replies of workers and other tabs. */

import { activeCauses, type Context, current, entries, here, isActor, resume } from "../causes";
import { intercept, listen, onConstruct } from "../natives";
import { noteMixed } from "../state/noise";
import { Conversation, shapeOf } from "./replies";

const A_REPLY = "a reply from a worker";
// Most broadcasts only keep other tabs up to date.
const BROADCAST_WAIT_MS = 150;
// A port whose other end went to a worker is never heard again.
const MOST_IN_FLIGHT = 100;

interface Posted {
  context: Context;
  before: typeof entries;
  forget?: () => void;
}

const conversations = new WeakMap<EventTarget, Conversation>();
const pairs = new WeakMap<MessagePort, { receiver: MessagePort; inFlight: Posted[] }>();
const started = new WeakSet<MessagePort>();

export function followWorkers(): void {
  onConstruct("Worker", (worker: Worker) => {
    converse(worker);
    listen(worker, "error", () => {
      const asker = conversations.get(worker)?.end();
      if (asker) resume(asker);
    });
  });
  onConstruct("SharedWorker", ({ port }: SharedWorker) => converse(port));
  onConstruct("BroadcastChannel", converse);
  onConstruct("MessageChannel", ({ port1, port2 }: MessageChannel) => {
    connect(port1, port2);
    connect(port2, port1);
  });
  intercept(Worker.prototype, "postMessage", (send, args, worker) => {
    send(...args);
    conversations.get(worker)?.ask(here(), shapeOf(args[0]), A_REPLY);
  });
  intercept(BroadcastChannel.prototype, "postMessage", (send, args, channel) => {
    send(...args);
    conversations.get(channel)?.ask(here(), shapeOf(args[0]), undefined, BROADCAST_WAIT_MS);
  });
  intercept(MessagePort.prototype, "postMessage", (send, args, port) => {
    send(...args);
    post(port, args[0]);
  });
  intercept(MessagePort.prototype, "start", (start, _, port) => started.add(port) && start());
  for (const [owner, method] of [
    [Worker, "terminate"],
    [MessagePort, "close"],
  ] as const) {
    intercept<EventTarget>(owner.prototype, method, (end, _, self) => {
      conversations.get(self)?.end();
      return end();
    });
  }
}

function converse(source: EventTarget): void {
  const conversation = new Conversation();
  conversations.set(source, conversation);
  listen<MessageEvent>(source, "message", ({ data }) => conversation.receive(shapeOf(data)));
}

function conversationOf(port: MessagePort): Conversation {
  if (!conversations.has(port)) conversations.set(port, new Conversation());
  return conversations.get(port) as Conversation;
}

function post(port: MessagePort, data: unknown): void {
  const context = here();
  const pair = pairs.get(port);
  const staysHere = pair && (pair.receiver.onmessage !== null || started.has(pair.receiver));
  // A port that nobody here listens on is sent to, and not asked.
  const isAsked = pair
    ? !staysHere && (port.onmessage !== null || started.has(port))
    : conversations.has(port);
  const forget = isAsked ? conversationOf(port).ask(context, shapeOf(data), A_REPLY) : undefined;
  if (pair && (staysHere || pair.inFlight.length < MOST_IN_FLIGHT))
    pair.inFlight.push({ context, before: { ...entries }, forget });
  context.cause.stirred = true;
}

/** React and others schedule their renders by posting to a channel of their own. */
function connect(sender: MessagePort, receiver: MessagePort): void {
  const inFlight: Posted[] = [];
  pairs.set(sender, { receiver, inFlight });
  listen<MessageEvent>(receiver, "message", (event) => {
    const posted = inFlight.shift();
    if (!posted) return conversationOf(receiver).receive(shapeOf(event.data));
    const { context, before } = posted;
    // One render shows what everybody has changed since it was asked for.
    const joiner =
      !isActor(context.cause) && before.actor !== entries.actor
        ? activeCauses().findLast(isActor)
        : undefined;
    const [pageJoined, frameJoined] = [before.page !== entries.page, before.frames !== entries.frames];
    resume(joiner ? { cause: joiner } : context);
    if (isActor(current) && (joiner || pageJoined || frameJoined)) noteMixed(Boolean(joiner) || pageJoined);
    posted.forget?.();
    current.stirred = true;
  });
}

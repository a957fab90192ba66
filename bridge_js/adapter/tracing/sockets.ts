/** Follows a cause to the replies on WebSockets and event streams. */

import { type Context, here, isActor, PAGE, resume } from "../causes";
import { defineHidden, intercept, listen, onConstruct } from "../natives";
import { gate } from "../network-gate";
import { reportSocketMessage } from "../requests";
import { awaiting } from "./follow";
import { Conversation, shapeOf } from "./replies";

// A development server's own socket is open on every page, and answers nothing that the app does.
const DEV_SERVER = /vite-(hmr|ping)|webpack[-_]hmr|[/_]hmr\b|sockjs-node|livereload/;

type Stream = WebSocket | EventSource;

const streams = new Map<Stream, Conversation>();
const eventNames = new WeakMap<Stream, Set<string>>();
const closers = new WeakMap<Stream, Context>();

export function followSockets(): void {
  for (const name of ["WebSocket", "EventSource"]) onConstruct(name, watch);
  intercept(WebSocket.prototype, "send", (send, args, socket) => {
    const conversation = socket.readyState === socket.OPEN ? streams.get(socket) : undefined;
    gate.isWatched = conversation !== undefined;
    try {
      send(...args);
    } finally {
      gate.isWatched = false;
    }
    if (!conversation) return;
    const { verdict } = gate;
    const forget = conversation.ask(here(), shapeOf(args[0]), `a reply from ${socket.url}`);
    verdict?.then((isStopped) => isStopped && forget());
    reportSocketMessage(socket.url, args[0], verdict);
  });
  for (const { prototype } of [WebSocket, EventSource]) {
    intercept<Stream>(prototype, "close", (close, args, stream) => {
      closers.set(stream, here());
      streams.get(stream)?.end();
      streams.delete(stream);
      return close(...args);
    });
  }
  // A stream names its own events, so we learn of each as the page starts to listen for it.
  defineHidden(EventSource.prototype, "addEventListener", EventTarget.prototype.addEventListener);
  intercept(EventSource.prototype, "addEventListener", (add, args, stream) => {
    hear(stream, String(args[0]));
    return add(...args);
  });
}

/** A server often answers a write by pushing to a stream that the page keeps open. */
export function expectPush(method: string, url: string): void {
  const context = here();
  if (!isActor(context.cause) || /^(GET|HEAD|OPTIONS)$/.test(method)) return;
  const kind = `${method} ${url.replace(/[?#].*|\d+/g, "")}`;
  const drops: (() => void)[] = [];
  const dropAll = () => {
    for (const drop of drops) drop();
  };
  for (const each of streams.values()) drops.push(each.ask(context, { kind }, undefined, undefined, dropAll));
}

function watch(stream: Stream, args: unknown[]): void {
  if (DEV_SERVER.test(`${stream.url} ${args[1]}`)) {
    for (const type of ["open", "message", "close"])
      listen(stream, type, () => resume({ cause: PAGE, pushed: true }));
    return;
  }
  const conversation = new Conversation();
  const opener = here();
  let connecting: (() => void) | undefined = awaiting({
    what: `the connection to ${stream.url}`,
    // Under rules, a greeting that came after the load would be stopped as a write.
    slow: !gate.hasRules,
  });
  streams.set(stream, conversation);
  eventNames.set(stream, new Set(["open", "error"]));
  // What a server says first answers whoever connected.
  if (isActor(opener.cause)) conversation.ask(opener, { kind: "connect" }, undefined);
  for (const type of ["open", "error", "close"]) {
    listen(stream, type, () => {
      if (connecting) connecting();
      else resume(closers.get(stream) ?? { cause: PAGE, pushed: true });
      if (type === "open" || stream.readyState !== stream.CLOSED) connecting = undefined;
      else {
        conversation.end();
        streams.delete(stream);
      }
    });
  }
  hear(stream, "message");
}

function hear(stream: Stream, type: string): void {
  const names = eventNames.get(stream);
  if (!names || names.has(type)) return;
  names.add(type);
  listen<MessageEvent>(stream, type, ({ data }) => {
    const shape = shapeOf(data);
    streams.get(stream)?.receive(type === "message" ? shape : { ...shape, kind: type });
  });
}

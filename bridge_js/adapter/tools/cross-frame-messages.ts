/** How supplied contexts in different frames reach each other. The page's listeners hear none of it. */

import { clearTimer, listen, ownOrigin, setTimer } from "../natives";
import { findAll } from "../ui/selectors";

const ENVELOPE = "webmcp-inspector";
// A frame that runs no scripts never answers.
const PATIENCE_MS = 3000;

export type Question =
  | { ask: "policy" }
  | { ask: "tools" }
  | { ask: "changed" }
  | { ask: "execute"; name: string; input: unknown };
/** The signal aborts when the asker gives up. */
type Answerer = (question: Question, origin: string, signal: AbortSignal) => unknown;

let permission: Promise<boolean> | undefined;

export function answerFrames(answer: Answerer): void {
  listen<MessageEvent>(window, "message", async (event) => {
    const question: Question | undefined = event.data?.[ENVELOPE];
    const [port] = event.ports;
    if (!question) return;
    event.stopImmediatePropagation();
    const lifetime = new AbortController();
    if (port) port.onmessage = () => lifetime.abort();
    try {
      const value = await (question.ask === "policy"
        ? allows(event.source, event.origin)
        : answer(question, event.origin, lifetime.signal));
      port?.postMessage({ value });
    } catch (error) {
      port?.postMessage({ error });
    }
  });
}

/** Resolves to undefined if the frame stays silent, except for a call, which may take as long as it likes. */
export function ask<T>(frame: Window, question: Question, signal?: AbortSignal): Promise<T | undefined> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve, reject) => {
    const timer = question.ask === "execute" ? undefined : setTimer(() => resolve(undefined), PATIENCE_MS);
    port1.onmessage = ({ data }) => {
      clearTimer(timer);
      port1.close();
      if ("error" in data) reject(data.error);
      else resolve(data.value);
    };
    if (signal) listen(signal, "abort", () => port1.postMessage(null));
    frame.postMessage({ [ENVELOPE]: question }, "*", [port2]);
  });
}

export function tell(frame: Window, question: Question, origin: string): void {
  frame.postMessage({ [ENVELOPE]: question }, origin);
}

export function otherFrames(within: Window = top ?? window): Window[] {
  const children = Array.from({ length: original(within, "length") }, (_, index) => within[index] as Window);
  return [...(within === window ? [] : [within]), ...children.flatMap((child) => otherFrames(child))];
}

const getters = { length: getterOf("length"), parent: getterOf("parent") };

function getterOf(name: string): (() => unknown) | undefined {
  return Object.getOwnPropertyDescriptor(window, name)?.get;
}

/** A page's `var parent` or `var length` takes the place of the window's own, for all of its origin. */
function original<Name extends keyof typeof getters>(frame: Window, name: Name): Window[Name] {
  const getter = getters[name];
  return getter && isSameOrigin(frame) ? (getter.call(frame) as Window[Name]) : frame[name];
}

export function isSameOrigin(frame: Window): boolean {
  return Object.getPrototypeOf(frame) !== null;
}

/** True where no frame around this one has to be asked, so that registering stays synchronous. */
export function mayHaveTools(): true | Promise<boolean> {
  let frame: Window = window;
  // A frame that was taken out of its page has neither a top nor a parent.
  while (top && frame !== top && isSameOrigin(original(frame, "parent"))) frame = original(frame, "parent");
  if (frame === top && !/\btools\b/.test(frameElement?.getAttribute("allow") ?? "")) return true;
  permission ??= ask<boolean>(original(window, "parent"), { ask: "policy" }).then(
    (allowed) => allowed ?? true,
  );
  return permission;
}

/** The `tools` permissions policy, which a browser without WebMCP does not keep. */
async function allows(child: unknown, origin: string): Promise<boolean> {
  const frame = (findAll("iframe") as HTMLIFrameElement[]).find((each) => each.contentWindow === child);
  const directives = (frame?.allow ?? "").split(";").map((directive) => directive.trim().split(/\s+/));
  const [feature, ...listed] = directives.find(([name]) => name === "tools") ?? [];
  const source = frame?.src ? (URL.parse(frame.src)?.origin ?? "") : ownOrigin;
  const origins = (feature ? (listed.length ? listed : ["'src'"]) : ["'self'"]).map((entry) =>
    entry === "'self'" ? ownOrigin : entry === "'src'" ? source : (URL.parse(entry)?.origin ?? entry),
  );
  return (origins.includes("*") || origins.includes(origin)) && mayHaveTools();
}

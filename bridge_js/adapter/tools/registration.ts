/** Sees each tool as the page wrote it, on the native API and on the supplied one alike. */

import { type Cause, current, PAGE, report } from "../causes";
import { intercept, isThenable, listen, messageOf, microtask, parse } from "../natives";
import { deliver } from "../outbox";
import type { Plain, Surface, ToolReport } from "../protocol";
import { capture, isPlainObject } from "../state/capture";
import { follow } from "../tracing/follow";
import { type Execute, observed } from "./calls";
import type { ModelContext, RegisterOptions, ToolDefinition } from "./types";

const STACK_FRAME = /((?:https?|file|blob):[^\s()]+):(\d+):(\d+)/;

/** The page's own `execute`, and the one that reports. */
export interface Entry {
  execute: Execute;
  observed: Execute;
}

interface Claim {
  surface: Surface;
  /** Frees the name for a registration on `document.modelContext`. */
  giveWay?: () => void;
}

export const registered = new Map<string, Entry>();
/** The names that `document.modelContext` has accepted, or has yet to answer for. */
export const claims = new Map<string, Claim>();

/** The names that the inspector believes to be on offer. */
const reported = new Set<string>();
let route: Claim | undefined;
let lastTicket = 0;

/** Marks the registrations that `register` makes as having come through another surface. */
export function through<T>(via: Claim, register: () => T): T {
  route = via;
  try {
    return register();
  } finally {
    route = undefined;
  }
}

export function observeRegistrations(context: object): void {
  intercept(context, "registerTool", (register, [tool, ...rest], self) => {
    const signal = rest[0]?.signal;
    if (signal instanceof AbortSignal) listen(signal, "abort", () => awaitToolChange(context, self));
    return registerObserved(tool, rest[0], (copy) => register(copy, ...rest));
  });
  // A page that lists its own tools draws them when this resolves.
  intercept(context, "getTools", (list, args) => follow(list(...args), { what: "the list of tools" }));
  // The tool may be a form, or in another frame, so it is the inspector that pairs this with the call.
  intercept(context, "executeTool", (execute, args) => {
    const ticket = ++lastTicket;
    report({ type: "asking", ticket, tool: String(args[0]?.name) });
    deliver();
    return execute(...args).finally(() => report({ type: "asking", ticket, tool: null }));
  });
}

let awaitingToolChange = false;

/** A removal's `toolchange` comes by way of the browser, with no promise to wait on. A listing follows it. */
function awaitToolChange(prototype: object, context: object): void {
  if (awaitingToolChange || current === PAGE) return;
  awaitingToolChange = true;
  microtask(() => {
    awaitingToolChange = false;
    (prototype as ModelContext).getTools.call(context).catch(() => {});
  });
}

export function registerObserved(
  tool: ToolDefinition,
  options: RegisterOptions | undefined,
  register: (tool: ToolDefinition) => unknown,
  kind: ToolReport["kind"] = "imperative",
): unknown {
  const cause = current;
  const name = String(tool?.name);
  const claim = { ...(route ?? { surface: "document" as const }) };
  const signal = options?.signal instanceof AbortSignal ? options.signal : undefined;
  const entry = { execute: tool?.execute, observed: observed(name, tool?.execute) };
  const runnable = typeof entry.execute === "function";
  const description = runnable ? describe(tool, options, kind, claim.surface) : undefined;

  if (!route) claims.get(name)?.giveWay?.();
  if (!claims.has(name) && !signal?.aborted) claims.set(name, claim);
  const withdraw = () => {
    if (claims.get(name) === claim) claims.delete(name);
    unregister(name, entry);
  };
  if (signal) listen(signal, "abort", withdraw);
  const rejected = (error: unknown): never => {
    withdraw();
    // StrictMode and quick unmounts abort a registration on purpose.
    if (!signal?.aborted) reportRejection(name, error, cause);
    throw error;
  };
  const accepted = (value?: unknown) => {
    if (description && !signal?.aborted) {
      claims.set(name, claim);
      accept(description, entry, cause);
    }
    return value;
  };

  // Not a copy, so that getters and inherited members read as they would have.
  const get = (_: object, key: PropertyKey) => (key === "execute" ? entry.observed : Reflect.get(tool, key));
  let answer: unknown;
  try {
    answer = register(runnable ? (new Proxy({}, { get }) as ToolDefinition) : tool);
  } catch (error) {
    rejected(error);
  }
  if (!isThenable(answer)) return accepted(answer);
  return Promise.resolve(answer)
    .then(accepted, rejected)
    .finally(cause.hold({ what: `the registration of ${name}` }));
}

export function accept(description: ToolReport, entry: Entry, cause: Cause): void {
  registered.set(description.name, entry);
  reported.add(description.name);
  report({ type: "registered", tool: description }, cause);
}

/** A name that is registered again at once, as on a hot reload, is one tool with a new definition. */
export function unregister(name: string, entry: Entry): void {
  const cause = current;
  if (registered.get(name) === entry) registered.delete(name);
  microtask(() => {
    if (!claims.has(name) && !registered.has(name) && reported.delete(name)) {
      report({ type: "unregistered", name }, cause);
    }
  });
}

export function reportRejection(name: string, error: unknown, cause: Cause): void {
  const blocked = error instanceof DOMException && error.name === "NotAllowedError";
  const reason = error instanceof Error ? `${error.name}: ${error.message}` : messageOf(error);
  report(
    blocked
      ? { type: "problem", code: "blocked-by-policy", detail: location.href }
      : { type: "problem", code: "registration-rejected", detail: `${name}: ${reason}` },
    cause,
  );
}

export function describe(
  tool: ToolDefinition,
  options?: RegisterOptions,
  kind: ToolReport["kind"] = "imperative",
  surface: Surface = "document",
): ToolReport {
  const annotations = capture(tool.annotations);
  const [, url, line, column] = (kind === "imperative" && STACK_FRAME.exec(new Error().stack ?? "")) || [];
  return {
    name: String(tool.name),
    title: tool.title === undefined ? undefined : String(tool.title),
    description: String(tool.description ?? ""),
    inputSchema: schemaOf(tool.inputSchema),
    outputSchema: schemaOf(tool.outputSchema),
    annotations: isPlainObject(annotations) ? annotations : {},
    exposedTo: Array.isArray(options?.exposedTo) ? options.exposedTo.map(String) : [],
    kind,
    surface,
    source: url ? { url, line: Number(line), column: Number(column) } : undefined,
  };
}

function schemaOf(schema: unknown): Plain {
  try {
    return capture(typeof schema === "string" ? parse(schema) : schema);
  } catch {
    return capture(schema);
  }
}

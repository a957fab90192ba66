/** Sees the tools of a `modelContext` that the page brings along, whether or not it tells the browser of them. */

import { current, report } from "../causes";
import { defineHidden, intercept, listen, microtask } from "../natives";
import { config } from "../protocol";
import { type Execute, isRunning, observed } from "./calls";
import { accept, claims, describe, type Entry, reportRejection, unregister } from "./registration";
import type { RegisterOptions, ToolDefinition } from "./types";

interface Polyfill {
  listTools?: () => Partial<ToolDefinition>[];
}

const NAME = "modelContext";
// @mcp-b/global reads this as it starts. Version 1 then installs nothing if `navigator` has the API, and a
// page that relies on its extras (Zod schemas, resources) would break where a browser runs it well.
const MCP_B_OPTIONS = "__webModelContextOptions";

const { defineProperty } = Object;
const known = new WeakSet<object>();
let steppedAside = false;

/** Gives `owner` a `modelContext` that the page can still replace, as it could where there is none. */
export function offer(owner: Document | Navigator, context: object): void {
  known.add(context);
  defineProperty(owner === document ? Document.prototype : Navigator.prototype, NAME, {
    get: () => (steppedAside && owner === navigator ? undefined : context),
    set(value) {
      defineProperty(owner, NAME, { value, configurable: true, enumerable: true, writable: true });
      adopt(value);
    },
    configurable: true,
    enumerable: true,
  });
}

export function watchPolyfills(): void {
  const adoptBoth = () => {
    for (const owner of [document, navigator]) adopt(Reflect.get(owner, NAME));
  };
  const defining = (define: (...args: unknown[]) => unknown, args: unknown[]) => {
    const result = define(...args);
    if (args[1] === NAME || (typeof args[1] === "object" && args[1] !== null && NAME in args[1])) adoptBoth();
    return result;
  };
  intercept(Object, "defineProperty", defining);
  intercept(Object, "defineProperties", defining);
  intercept(Reflect, "defineProperty", defining);
  if (config.late) {
    microtask(adoptBoth);
    return;
  }
  if (!isSecureContext) {
    // Nothing is offered here, so an assignment goes unheard. The tools registered from then on are seen.
    listen(document, "readystatechange", adoptBoth);
  }
  let options: unknown;
  defineProperty(window, MCP_B_OPTIONS, {
    configurable: true,
    set(value) {
      options = value;
    },
    get() {
      steppedAside = true;
      microtask(() => {
        steppedAside = false;
      });
      return options;
    },
  });
}

function adopt(polyfill: unknown): void {
  if (typeof polyfill !== "object" || polyfill === null || known.has(polyfill)) return;
  if (Object.prototype.toString.call(polyfill) === "[object ModelContext]" && isNative(polyfill)) return;
  known.add(polyfill);
  report({ type: "problem", code: "polyfill", detail: "" });
  const own = new Map<string, Entry>();
  let provided: string[] = [];
  let providing = false;
  const drop = (name: string) => {
    const entry = own.get(name);
    if (entry && own.delete(name)) unregister(name, entry);
  };

  /** Returns the tool to hand to the polyfill, and what to do once that has taken it. */
  const prepare = (tool: ToolDefinition, options?: RegisterOptions): [ToolDefinition, () => void] => {
    if (typeof tool?.execute !== "function") return [tool, () => {}];
    const cause = current;
    const description = describe(tool, options, "imperative", "polyfill");
    const { name } = description;
    const entry = { execute: tool.execute, observed: observed(name, tool.execute.bind(tool)) };
    // A polyfill that passes its tools on to the browser is observed there, and once is enough.
    const execute: Execute = (...args) =>
      claims.has(name) && isRunning(name) ? tool.execute(...args) : entry.observed(...args);
    const taken = () => {
      if (claims.has(name) || options?.signal?.aborted) return;
      own.set(name, entry);
      accept({ ...description, ...schemaAsListed(polyfill, tool) }, entry, cause);
      if (options?.signal) listen(options.signal, "abort", () => own.get(name) === entry && drop(name));
    };
    return [Object.assign(Object.create(Object.getPrototypeOf(tool)), tool, { execute }), taken];
  };

  wrap(polyfill, "registerTool", (register, [tool, ...rest]) => {
    if (providing) return register(tool, ...rest);
    const cause = current;
    const [copy, taken] = prepare(tool, rest[0]);
    const rejected = (error: unknown): never => {
      if (!rest[0]?.signal?.aborted) reportRejection(tool?.name, error, cause);
      throw error;
    };
    let answer: ReturnType<typeof register>;
    try {
      answer = register(copy, ...rest);
    } catch (error) {
      rejected(error);
    }
    if (answer instanceof Promise && !("unregister" in answer)) return answer.then(passing(taken), rejected);
    taken();
    if (typeof answer?.unregister === "function") {
      intercept(answer, "unregister", (remove) => passing(() => drop(tool.name))(remove()));
    }
    return answer;
  });
  wrap(polyfill, "provideContext", (provide, [context, ...rest]) => {
    const prepared = Array.from<ToolDefinition>(context?.tools ?? []).map((tool) => prepare(tool));
    providing = true;
    try {
      const answer = provide({ ...context, tools: prepared.map(([copy]) => copy) }, ...rest);
      provided.forEach(drop);
      provided = prepared.map(([copy]) => copy?.name);
      for (const [, taken] of prepared) taken();
      return answer;
    } finally {
      providing = false;
    }
  });
  wrap(polyfill, "unregisterTool", (remove, args) => {
    drop(args[0]?.name ?? args[0]);
    return remove(...args);
  });
  wrap(polyfill, "clearContext", (clear) => {
    [...own.keys()].forEach(drop);
    return clear();
  });
}

function isNative(context: object): boolean {
  return /\[native code\]/.test(String(context.constructor));
}

/** On the object itself and out of sight, since its prototype may be shared and its keys may be listed. */
function wrap(polyfill: object, name: string, standIn: Parameters<typeof intercept>[2]): void {
  const method: unknown = Reflect.get(polyfill, name);
  if (typeof method !== "function" || !Object.isExtensible(polyfill)) return;
  if (!Object.hasOwn(polyfill, name)) defineHidden(polyfill, name, method);
  intercept(polyfill, name, standIn);
}

function passing(effect: () => void): <T>(value: T) => T {
  return (value) => {
    effect();
    return value;
  };
}

/** A polyfill may take a schema in a library's own form, and list it as JSON Schema. */
function schemaAsListed(polyfill: Polyfill, tool: ToolDefinition): object {
  try {
    const listed = polyfill.listTools?.().find(({ name }) => name === tool.name)?.inputSchema;
    return listed ? { inputSchema: describe({ ...tool, inputSchema: listed }).inputSchema } : {};
  } catch {
    return {};
  }
}

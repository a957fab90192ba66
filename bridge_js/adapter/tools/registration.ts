/** Sees each tool as the page wrote it, on the native API and on the supplied one alike. */

import { capture, isPlainObject } from "../capture";
import { current, report } from "../causes";
import { intercept, listen, messageOf, parse } from "../natives";
import type { Plain, Surface, ToolReport } from "../protocol";
import { calledInPage, type Execute, observed } from "./calls";
import type { RegisterOptions, ToolDefinition } from "./types";

const STACK_FRAME = /((?:https?|file|blob):[^\s()]+):(\d+):(\d+)/;

/** The live tools, each with the page's own `execute` and the one that reports. */
export const registered = new Map<string, { execute: Execute; observed: Execute }>();

let surface: Surface = "document";

/** Marks the registrations that `register` makes as having come through another surface. */
export function through<T>(via: Surface, register: () => T): T {
  surface = via;
  try {
    return register();
  } finally {
    surface = "document";
  }
}

export function observeRegistrations(context: object): void {
  intercept(context, "registerTool", (register, [tool, ...rest]) =>
    registerObserved(tool, rest[0], (copy) => register(copy, ...rest)),
  );
  intercept(context, "executeTool", (execute, args) => {
    if (registered.has(args[0]?.name) && args[0].window === window) calledInPage.push(args[0].name);
    return execute(...args);
  });
}

export function registerObserved(
  tool: ToolDefinition,
  options: RegisterOptions | undefined,
  register: (tool: ToolDefinition) => unknown,
  kind: ToolReport["kind"] = "imperative",
): unknown {
  const cause = current;
  const rejected = (error: unknown) => {
    // StrictMode and quick unmounts abort a registration on purpose.
    if (options?.signal?.aborted) return;
    report(
      { type: "problem", code: "registration-rejected", detail: `${tool?.name}: ${errorText(error)}` },
      cause,
    );
  };
  const entry =
    typeof tool?.execute === "function"
      ? { execute: tool.execute, observed: observed(String(tool.name), tool.execute) }
      : undefined;
  const description = entry && describe(tool, options, kind);
  const accepted = () => {
    if (!entry || !description || options?.signal?.aborted) return;
    registered.set(description.name, entry);
    report({ type: "registered", tool: description }, cause);
    if (options?.signal) listen(options.signal, "abort", () => unregister(description.name, entry));
  };
  let answer: unknown;
  try {
    // Not a copy, so that getters and inherited members read as they would have.
    answer = register(
      entry
        ? (new Proxy(
            {},
            { get: (_, key) => (key === "execute" ? entry.observed : Reflect.get(tool, key)) },
          ) as ToolDefinition)
        : tool,
    );
  } catch (error) {
    rejected(error);
    throw error;
  }
  if (!(answer instanceof Promise)) {
    accepted();
    return answer;
  }
  const release = cause.hold();
  return answer
    .then(
      (value) => {
        accepted();
        return value;
      },
      (error) => {
        rejected(error);
        throw error;
      },
    )
    .finally(release);
}

export function unregister(name: string, entry = registered.get(name)): void {
  if (entry && registered.get(name) === entry && registered.delete(name))
    report({ type: "unregistered", name });
}

function errorText(error: unknown): string {
  return error instanceof Error ? `${error.name}: ${error.message}` : messageOf(error);
}

function describe(
  tool: ToolDefinition,
  options: RegisterOptions | undefined,
  kind: ToolReport["kind"],
): ToolReport {
  const annotations = capture(tool.annotations);
  const [, url, line, column] = STACK_FRAME.exec(new Error().stack ?? "") ?? [];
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

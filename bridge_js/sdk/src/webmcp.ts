import type { Schema } from "./schema.js";

export interface Hints {
  readOnlyHint?: boolean;
  untrustedContentHint?: boolean;
  consequentialHint?: boolean;
}

export interface Tool {
  name: string;
  title?: string;
  description: string;
  inputSchema: Schema;
  annotations?: Hints;
  execute(input: never, signal: AbortSignal): unknown;
}

interface ModelContext {
  registerTool(tool: object, options: { signal: AbortSignal }): Promise<void> | undefined;
}

export function findModelContext(): ModelContext | undefined {
  const contextOf = (host?: object) => (host as { modelContext?: ModelContext } | undefined)?.modelContext;
  return contextOf(globalThis.document) ?? contextOf(globalThis.navigator);
}

/** Offers a tool until `lifetime` aborts. A refused registration is logged, and never breaks the page. */
export async function register(tool: Tool, lifetime: AbortSignal): Promise<void> {
  const execute = async (input: unknown, call?: { signal?: AbortSignal }) => {
    const run = (signal: AbortSignal) => tool.execute((input ?? {}) as never, signal);
    return call?.signal ? run(call.signal) : withCancelEvent(tool.name, run);
  };
  // Chromium 150 throws where later versions reject.
  try {
    await findModelContext()?.registerTool({ ...tool, execute }, { signal: lifetime });
  } catch (error) {
    if (!lifetime.aborted) console.error(`The tool ${tool.name} could not be registered:`, error);
  }
}

/** Chromium 150 gives a call no signal. It sends an event, which names the tool but not which of its calls. */
async function withCancelEvent(name: string, run: (signal: AbortSignal) => unknown): Promise<unknown> {
  const call = new AbortController();
  const onCancel = (event: Event & { toolName?: string }) => {
    // An answer given during the event would make the browser's own cancellation fail.
    if (event.toolName === name) setTimeout(() => call.abort());
  };
  window.addEventListener("toolcancel", onCancel);
  try {
    return await run(call.signal);
  } finally {
    window.removeEventListener("toolcancel", onCancel);
  }
}

/** Resolves in a later task, by when frameworks have drawn what the current one changed. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

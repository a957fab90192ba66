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
  const hosts = [globalThis.document, globalThis.navigator] as (
    | { modelContext?: ModelContext }
    | undefined
  )[];
  return hosts[0]?.modelContext ?? hosts[1]?.modelContext;
}

/** Offer a tool until `lifetime` aborts. A refused registration is logged, and never breaks the page. */
export async function register(tool: Tool, lifetime: AbortSignal): Promise<void> {
  // Chromium 150 passes no second argument, and throws where later versions reject.
  const execute = async (input: unknown, call?: { signal?: AbortSignal }) =>
    tool.execute((input ?? {}) as never, call?.signal ?? new AbortController().signal);
  try {
    await findModelContext()?.registerTool({ ...tool, execute }, { signal: lifetime });
  } catch (error) {
    if (!lifetime.aborted) console.error(`The tool ${tool.name} could not be registered:`, error);
  }
}

/** Resolves in a later task, by when frameworks have drawn what the current one changed. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

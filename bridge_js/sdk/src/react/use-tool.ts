import { useEffect, useInsertionEffect, useRef } from "react";
import { checkInput, objectSchema, type Schema } from "../schema.js";
import { type Hints, register } from "../webmcp.js";

export interface ToolOptions<Input> {
  name: string;
  title?: string;
  description: string;
  inputSchema?: Schema;
  annotations?: Hints;
  /** While false, the tool is not offered. */
  enabled?: boolean;
  /** `signal` aborts when the call is cancelled. */
  execute(input: Input, call: { signal: AbortSignal }): unknown;
}

/** Offers a tool while the component is mounted, and registers again only if its definition changes. */
export function useTool<Input = Record<string, never>>(options: ToolOptions<Input>): void {
  const { name, title, description, inputSchema = objectSchema(), annotations, enabled = true } = options;
  const definition = JSON.stringify({ name, title, description, inputSchema, annotations });
  const latest = useRef(options);
  useInsertionEffect(() => {
    latest.current = options;
  });

  useEffect(() => {
    if (!enabled) return;
    const tool = JSON.parse(definition);
    const execute = (input: Input, signal: AbortSignal) =>
      checkInput(tool.inputSchema, input) ?? latest.current.execute(input, { signal });
    const lifetime = new AbortController();
    // StrictMode undoes its first run at once. Waiting a moment spares agents a tool that comes, goes and comes.
    queueMicrotask(() => lifetime.signal.aborted || register({ ...tool, execute }, lifetime.signal));
    return () => lifetime.abort();
  }, [definition, enabled]);
}

import { type JsonObject, toJson } from "../json.js";
import { checkInput, objectSchema, type Schema } from "../schema.js";
import { truncate } from "../size-limits.js";
import type { Tool } from "../webmcp.js";

interface BuiltIn<Input> {
  name: string;
  description: string;
  inputSchema?: Schema;
  writes?: true;
  /**
   * Builds its answer from redacted parts. The whole is not scrubbed afterwards: it may repeat the caller's
   * words, and hiding those would confirm a guess at a secret.
   */
  answer(input: Input, signal: AbortSignal): object | Promise<object>;
}

export function builtIn<Input>({
  answer,
  writes,
  inputSchema = objectSchema(),
  ...tool
}: BuiltIn<Input>): Tool {
  return {
    ...tool,
    inputSchema,
    annotations: { readOnlyHint: !writes },
    async execute(input, signal) {
      const result = checkInput(inputSchema, input) ?? (await answer(input, signal));
      return truncate(toJson({ ok: true, ...result }) as JsonObject);
    },
  };
}

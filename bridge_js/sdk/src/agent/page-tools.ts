import { isObject } from "../json.js";
import type { Schema } from "../schema.js";
import { findModelContext, type Hints } from "../webmcp.js";

interface Entry {
  name: string;
  description: string;
  inputSchema?: Schema | string;
  annotations?: Hints;
  window?: Window;
}

interface ToolApi {
  getTools(): Promise<Entry[]>;
  executeTool(entry: Entry, input: unknown, options: { signal?: AbortSignal }): Promise<unknown>;
}

export interface PageTool {
  name: string;
  description: string;
  schema: Schema;
  readOnly: boolean;
  call(input: object, signal?: AbortSignal): Promise<string>;
}

export function findToolApi(): ToolApi | undefined {
  const context = findModelContext() as Partial<ToolApi> | undefined;
  return context?.getTools && context.executeTool ? (context as ToolApi) : undefined;
}

/** Returns the tools by name. The page's own tool beats a frame's of the same name. */
export async function listTools(caller: ToolApi): Promise<Map<string, PageTool>> {
  const entries = await caller.getTools();
  // Up to Chromium 154, schemas and inputs are JSON text.
  const asText = entries.some(({ inputSchema }) => typeof inputSchema === "string");
  const tools = new Map<string, PageTool>();
  for (const entry of entries) {
    if (tools.has(entry.name) && entry.window !== window) continue;
    const { name, description, inputSchema } = entry;
    const schema = typeof inputSchema === "string" ? JSON.parse(inputSchema || "{}") : inputSchema;
    tools.set(name, {
      name,
      description,
      schema: { ...(isObject(schema) && schema), type: "object" },
      readOnly: entry.annotations?.readOnlyHint === true,
      async call(input, signal) {
        const result = await caller.executeTool(entry, asText ? JSON.stringify(input) : input, { signal });
        return typeof result === "string" ? result : JSON.stringify(result ?? null);
      },
    });
  }
  return tools;
}

/** Returns a schema that admits a call of one of the tools, or an answer, and nothing else. */
export function replySchema(tools: Iterable<PageTool>): object {
  const calls = [...tools].map(({ name, schema }, index) =>
    strictObject({
      tool: { const: name },
      arguments: rebaseRefs(schema, `#/anyOf/${index}/properties/arguments`),
    }),
  );
  return { anyOf: [...calls, strictObject({ answer: { type: "string" } })] };
}

function strictObject(properties: object): object {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function rebaseRefs(schema: Schema, root: string): object {
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    key === "$ref" && typeof value === "string" && value.startsWith("#") ? root + value.slice(1) : value,
  );
}

/** `document.modelContext` for a browser that has none. It follows Chromium 156. */

import { afterTurn, listen, NativePromise, parse, stringify } from "../natives";
import type { ListedTool, ModelContext, RegisterOptions, ToolDefinition } from "./types";

const VALID_NAME = /^[A-Za-z0-9_.-]{1,128}$/;
const HINTS = ["readOnlyHint", "untrustedContentHint", "consequentialHint", "debugging"];

export class SuppliedModelContext extends EventTarget implements ModelContext {
  readonly #tools = new Map<string, { listed: ListedTool; execute: ToolDefinition["execute"] }>();

  async registerTool(tool: ToolDefinition, options: RegisterOptions = {}): Promise<void> {
    const { name, description, execute, inputSchema, annotations } = tool;
    if (typeof execute !== "function") throw new TypeError("The tool has no execute function.");
    if (inputSchema !== undefined && (typeof inputSchema !== "object" || inputSchema === null)) {
      throw new TypeError("The input schema is not an object.");
    }
    if (this.#tools.has(name)) throw new DOMException("Duplicate tool name", "InvalidStateError");
    if (!VALID_NAME.test(name)) throw new DOMException("Invalid tool name", "InvalidStateError");
    if (!description) throw new DOMException("Description is required", "InvalidStateError");
    options.signal?.throwIfAborted();
    const listed: ListedTool = {
      name,
      title: tool.title ?? "",
      description,
      origin: location.origin,
      window,
    };
    if (inputSchema) listed.inputSchema = parse(stringify(inputSchema));
    if (annotations)
      listed.annotations = Object.fromEntries(HINTS.map((hint) => [hint, Boolean(annotations[hint])]));
    this.#tools.set(name, { listed, execute });
    if (options.signal) {
      listen(options.signal, "abort", () => {
        this.#tools.delete(name);
        this.#announceChange();
      });
    }
    await this.#announceChange();
  }

  async getTools(): Promise<ListedTool[]> {
    return [...this.#tools.values()]
      .map(({ listed }) => ({ ...listed }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async executeTool(
    listed: ListedTool,
    input: unknown = {},
    options: { signal?: AbortSignal } = {},
  ): Promise<string> {
    const execute = this.#tools.get(listed?.name)?.execute;
    if (!execute) throw new DOMException("Tool not found", "UnknownError");
    try {
      const result = await execute(input, { signal: options.signal ?? new AbortController().signal });
      return typeof result === "string" ? result || "Operation succeeded" : String(stringify(result));
    } catch {
      throw new DOMException("Tool was executed but the invocation failed.", "UnknownError");
    }
  }

  #announceChange(): Promise<void> {
    return new NativePromise((resolve) =>
      afterTurn(() => {
        this.dispatchEvent(new Event("toolchange"));
        resolve();
      }),
    );
  }
}

/** `document.modelContext` for a browser that has none. It follows Chromium 156. */

import { CallCancelled, CallRefused } from "../forms/form-call-errors";
import { afterTurn, listen, ownOrigin, parse, stringify } from "../natives";
import type { Execute } from "./calls";
import {
  answerFrames,
  ask,
  isSameOrigin,
  mayHaveTools,
  otherFrames,
  type Question,
  tell,
} from "./cross-frame-messages";
import {
  type ListedTool,
  type ModelContext,
  type RegisterOptions,
  type ToolDefinition,
  VALID_NAME,
} from "./types";

const HINTS = ["readOnlyHint", "untrustedContentHint", "consequentialHint", "debugging"];
const EVENTS = ["toolchange", "toolactivated", "toolcancel"];
const THREW = "Tool was executed but the invocation failed. For example, the script function threw an error";

type Listing = Omit<ListedTool, "window">;

export class SuppliedModelContext extends EventTarget implements ModelContext {
  readonly #tools = new Map<string, { listing: Listing; execute: Execute; exposedTo: string[] }>();

  constructor() {
    super();
    for (const type of EVENTS) {
      Reflect.set(this, `on${type}`, null);
      this.addEventListener(type, (event) => Reflect.get(this as object, `on${type}`)?.call(this, event));
    }
    answerFrames((question, origin, signal) => this.#answer(question, origin, signal));
  }

  async registerTool(tool: ToolDefinition, options?: RegisterOptions): Promise<void> {
    const { name, description, execute, inputSchema } = tool;
    if (name === undefined || description === undefined || typeof execute !== "function") {
      throw new TypeError("A tool needs a name, a description and an execute function.");
    }
    if (inputSchema !== undefined && (typeof inputSchema !== "object" || inputSchema === null)) {
      throw new TypeError("The input schema is not an object.");
    }
    if (description === "") throw new DOMException("Description is required", "InvalidStateError");
    return this.add(tool, options);
  }

  /** Registers a tool that needs no checking as a script's does: a form. */
  async add(tool: ToolDefinition, options?: RegisterOptions): Promise<void> {
    const { signal, exposedTo: wanted = [] } = options ?? {};
    const listing = listingOf(tool);
    const allowed = mayHaveTools();
    if (allowed !== true && !(await allowed)) {
      throw new DOMException('The "tools" feature is disallowed by permissions policy.', "NotAllowedError");
    }
    if (this.#tools.has(listing.name)) throw new DOMException("Duplicate tool name", "InvalidStateError");
    if (!VALID_NAME.test(listing.name)) throw new DOMException("Invalid tool name", "InvalidStateError");
    const exposedTo = [...wanted].map(secureOrigin);
    signal?.throwIfAborted();
    this.#tools.set(listing.name, { listing, execute: tool.execute, exposedTo });
    if (signal) {
      listen(signal, "abort", () => {
        this.#tools.delete(listing.name);
        this.#announceChange(exposedTo);
      });
    }
    await this.#announceChange(exposedTo);
  }

  async getTools(options?: { fromOrigins?: string[] }): Promise<ListedTool[]> {
    const origins = [ownOrigin, ...(options?.fromOrigins ?? []).map(secureOrigin)];
    const frames = otherFrames().filter((frame) => origins.length > 1 || isSameOrigin(frame));
    const theirs = await Promise.all(
      frames.map(async (frame) =>
        ((await ask<Listing[]>(frame, { ask: "tools" })) ?? []).map((tool) => ({ ...tool, window: frame })),
      ),
    );
    const own = this.#listFor(ownOrigin).map((tool) => ({ ...tool, window: window as Window }));
    return [...own, ...theirs.flat()]
      .filter((tool) => origins.includes(tool.origin))
      .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  }

  async executeTool(
    tool: ListedTool,
    input: unknown = {},
    options?: { signal?: AbortSignal },
  ): Promise<string> {
    if (!tool?.window) throw new TypeError("The tool is not one that getTools listed.");
    if (typeof input !== "object" || input === null) throw new TypeError("The input is not an object.");
    const signal = options?.signal ?? new AbortController().signal;
    signal.throwIfAborted();
    const question = { ask: "execute", name: tool.name, input: parse(stringify(input)) } as const;
    return new Promise((resolve, reject) => {
      listen(signal, "abort", () => reject(signal.reason));
      afterTurn(() => {
        if (signal.aborted) return;
        const answer =
          tool.window === window
            ? this.#answer(question, ownOrigin, signal)
            : ask(tool.window, question, signal);
        answer.then((text) => resolve(String(text)), reject);
      });
    });
  }

  /** Runs a tool of this document as the browser would for an agent, and gives the text that it would get. */
  async run(name: string, input: unknown, cancelled: AbortSignal): Promise<string> {
    const execute = this.#tools.get(name)?.execute;
    if (!execute) throw new DOMException("Tool not found", "UnknownError");
    const lifetime = new AbortController();
    const announce = (type: string) => this.dispatchEvent(Object.assign(new Event(type), { toolName: name }));
    const cancel = () => {
      lifetime.abort();
      announce("toolcancel");
    };
    cancelled.addEventListener("abort", cancel);
    const running = (async () => execute(input, { signal: lifetime.signal }))();
    announce("toolactivated");
    try {
      const result = await running;
      return typeof result === "string" ? result || "Operation succeeded" : String(stringify(result));
    } catch (error) {
      const told = error instanceof CallRefused || error instanceof CallCancelled;
      throw new DOMException(told ? error.message : THREW, "UnknownError");
    } finally {
      cancelled.removeEventListener("abort", cancel);
    }
  }

  async #answer(question: Question, origin: string, signal: AbortSignal): Promise<unknown> {
    if (question.ask === "changed") return this.dispatchEvent(new Event("toolchange"));
    const visible = this.#listFor(origin);
    if (question.ask !== "execute") return visible;
    const name = visible.some((tool) => tool.name === question.name) ? question.name : "";
    return this.run(name, question.input, signal);
  }

  #listFor(origin: string): Listing[] {
    return [...this.#tools.values()]
      .filter(({ exposedTo }) => origin === ownOrigin || exposedTo.includes(origin))
      .map(({ listing }) => structuredClone(listing));
  }

  #announceChange(exposedTo: string[]): Promise<void> {
    for (const frame of otherFrames()) {
      if (isSameOrigin(frame)) tell(frame, { ask: "changed" }, "*");
      else for (const origin of exposedTo) tell(frame, { ask: "changed" }, origin);
    }
    return new Promise((resolve) =>
      afterTurn(() => {
        this.dispatchEvent(new Event("toolchange"));
        resolve();
      }),
    );
  }
}

function listingOf({ name, title, description, inputSchema, annotations }: ToolDefinition): Listing {
  return {
    name: String(name),
    title: String(title ?? ""),
    description: String(description),
    origin: ownOrigin,
    ...(inputSchema ? { inputSchema: parse(stringify(inputSchema)) } : {}),
    ...(annotations && !("autosubmit" in annotations)
      ? { annotations: Object.fromEntries(HINTS.map((hint) => [hint, Boolean(annotations[hint])])) }
      : {}),
  };
}

function secureOrigin(address: string): string {
  const url = URL.parse(address);
  if (url && (url.protocol === "https:" || /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(url.hostname))) {
    return url.origin;
  }
  throw new DOMException("Only secure origins are allowed in the exposedTo list.", "SecurityError");
}

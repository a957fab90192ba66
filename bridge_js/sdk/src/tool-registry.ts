import { findModelContext, nextTask, register, type Tool } from "./webmcp.js";

interface Entry {
  tool: Tool;
  wanted(): boolean;
  running: number;
  registration?: AbortController;
}

/** Keeps the browser's tool list in step with the tools that the app wants to offer now. */
export class ToolRegistry {
  readonly #entries: Entry[] = [];
  readonly #lifetime: AbortSignal;

  constructor(lifetime: AbortSignal) {
    this.#lifetime = lifetime;
    lifetime.addEventListener("abort", () => this.update());
  }

  add(tool: Tool, wanted?: () => boolean): void {
    const entry: Entry = { tool, wanted: wanted ?? (() => true), running: 0 };
    const execute: Tool["execute"] = async (input, signal) => {
      entry.running++;
      try {
        return await tool.execute(input, signal);
      } finally {
        entry.running--;
        if (!this.#wants(entry)) nextTask().then(() => this.update());
      }
    };
    entry.tool = { ...tool, execute };
    this.#entries.push(entry);
  }

  offered(): Tool[] {
    return this.#entries.filter((entry) => entry.registration).map(({ tool }) => tool);
  }

  update(): void {
    if (!findModelContext()) return;
    for (const entry of this.#entries) {
      if (this.#wants(entry)) {
        if (entry.registration) continue;
        entry.registration = new AbortController();
        register(entry.tool, entry.registration.signal);
      } else if (!entry.running || this.#lifetime.aborted) {
        // Chromium 150 loses the answer of a tool that is removed while it runs.
        entry.registration?.abort();
        entry.registration = undefined;
      }
    }
  }

  #wants(entry: Entry): boolean {
    return !this.#lifetime.aborted && entry.wanted();
  }
}

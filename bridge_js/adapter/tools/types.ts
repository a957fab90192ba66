/** The WebMCP surface, as far as the adapter touches it. */

import type { Execute } from "./calls";

export interface ToolDefinition {
  name: string;
  title?: string;
  description: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
  annotations?: Record<string, unknown>;
  execute: Execute;
}

export interface RegisterOptions {
  signal?: AbortSignal;
  exposedTo?: string[];
}

export interface ListedTool extends Omit<ToolDefinition, "execute" | "outputSchema"> {
  origin: string;
  window: Window;
}

export interface ModelContext extends EventTarget {
  /** Chromium 150 returns nothing and throws; later versions return a promise. */
  registerTool(tool: ToolDefinition, options?: RegisterOptions): Promise<void> | undefined;
  getTools(options?: { fromOrigins?: string[] }): Promise<ListedTool[]>;
  executeTool(tool: ListedTool, input?: unknown, options?: { signal?: AbortSignal }): Promise<string>;
}

export const VALID_NAME = /^[A-Za-z0-9_.-]{1,128}$/;

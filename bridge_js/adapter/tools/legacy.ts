/** `navigator.modelContext`, with the methods of the early drafts, on top of today's API. */

import { report } from "../causes";
import { through } from "./registration";
import type { ModelContext, RegisterOptions, ToolDefinition } from "./types";

export function legacyContext(context: ModelContext): object {
  const lifetimes = new Map<string, AbortController>();
  const used = (member: string) =>
    report({ type: "problem", code: "legacy-api", detail: `navigator.modelContext.${member}` });

  const unregisterTool = (name: string) => {
    lifetimes.get(name)?.abort();
    lifetimes.delete(name);
  };
  const clearContext = () => [...lifetimes.keys()].forEach(unregisterTool);
  const register = (tool: ToolDefinition, options: RegisterOptions = {}) => {
    const lifetime = lifetimes.get(tool?.name) ?? new AbortController();
    lifetimes.set(tool?.name, lifetime);
    const signal = AbortSignal.any([lifetime.signal, ...(options.signal ? [options.signal] : [])]);
    return through("navigator", () => context.registerTool(tool, { ...options, signal }));
  };

  return {
    unregisterTool,
    clearContext,
    registerTool(tool: ToolDefinition, options?: RegisterOptions) {
      used("registerTool");
      return register(tool, options);
    },
    provideContext({ tools = [] }: { tools?: ToolDefinition[] } = {}) {
      used("provideContext");
      clearContext();
      for (const tool of tools) register(tool);
    },
    getTools: context.getTools.bind(context),
    executeTool: context.executeTool.bind(context),
    addEventListener: context.addEventListener.bind(context),
    removeEventListener: context.removeEventListener.bind(context),
    dispatchEvent: context.dispatchEvent.bind(context),
  };
}

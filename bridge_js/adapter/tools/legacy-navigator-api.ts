/** `navigator.modelContext`, with the methods of the early drafts, on top of today's API. */

import { report } from "../causes";
import { claims, through } from "./registration";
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
  const register = (member: string, tool: ToolDefinition, options?: RegisterOptions) => {
    // A page that registers on both surfaces would have found only one of them in a browser.
    if (claims.get(tool?.name)?.surface === "document") return undefined;
    used(member);
    const lifetime = lifetimes.get(tool?.name) ?? new AbortController();
    lifetimes.set(tool?.name, lifetime);
    const signal = AbortSignal.any([lifetime.signal, ...(options?.signal ? [options.signal] : [])]);
    const via = { surface: "navigator", giveWay: () => unregisterTool(tool.name) } as const;
    // Removing a tool never failed its registration in the drafts.
    return through(via, () => context.registerTool(withClient(tool), { ...options, signal }))?.catch(
      (error) => {
        if (!lifetime.signal.aborted) throw error;
      },
    );
  };

  return {
    unregisterTool,
    clearContext,
    registerTool(tool: ToolDefinition, options?: RegisterOptions) {
      const registration = register("registerTool", tool, options) ?? Promise.resolve();
      return Object.assign(registration, { unregister: () => unregisterTool(tool.name) });
    },
    provideContext({ tools = [] }: { tools?: ToolDefinition[] } = {}) {
      clearContext();
      // It returned nothing, so the page has no way to handle a rejection. The inspector still reports one.
      for (const tool of tools) register("provideContext", tool)?.catch(() => {});
    },
    getTools: context.getTools.bind(context),
    executeTool: context.executeTool.bind(context),
    addEventListener: context.addEventListener.bind(context),
    removeEventListener: context.removeEventListener.bind(context),
    dispatchEvent: context.dispatchEvent.bind(context),
  };
}

/** The drafts gave `execute` a client, through which it asked for a person's attention. */
function withClient(tool: ToolDefinition): ToolDefinition {
  if (typeof tool?.execute !== "function") return tool;
  const requestUserInteraction = async (interact: () => unknown) => interact();
  const execute: ToolDefinition["execute"] = (input, options) =>
    tool.execute(input, Object.assign({ requestUserInteraction }, options));
  return Object.create(tool, { execute: { value: execute } });
}

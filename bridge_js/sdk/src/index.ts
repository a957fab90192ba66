import { createApp } from "./app.js";
import type { App, AppOptions } from "./types.js";

export type { Answer, Confirmer, Question } from "./confirmer.js";
export type { Binding, Thread, ThreadMessage } from "./hook.js";
export type { Refusal, Result } from "./result.js";
export type { Schema } from "./schema.js";
export type { Action, App, AppMap, AppOptions, AppView } from "./types.js";
export { type VersionGuard, withVersionGuard } from "./version-guard.js";
export type { Hints } from "./webmcp.js";

/** Offers an app to agents, wherever it keeps its state. */
export function exposeApp<State>(options: AppOptions<State> & { getState(): State }): App & {
  /** Call after each change of state that no action made. */
  changed(label: string): void;
} {
  const { app, start, commit } = createApp(options, {
    prefix: "app",
    getState: options.getState,
    context: () => ({}),
  });
  start();
  return { ...app, changed: (label) => commit({ action: label, source: "page" }) };
}

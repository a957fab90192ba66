import type { ExposedApp } from "./app.js";
import type { DeclaredMap } from "./hook.js";
import type { Json } from "./json.js";
import { checkParity } from "./tools/assertions.js";
import { currentContext } from "./tools/context.js";
import type { Cause } from "./types.js";
import { findModelContext, type Tool } from "./webmcp.js";

const RECENT = 30;

export interface ViewTransition extends Cause {
  seq: number;
  status: "accepted" | "rejected";
  reason?: string;
  changes: { path: string; before?: Json; after?: Json }[];
}

/** What an agent can learn from the tools, redacted alike, for a panel in the page itself. */
export interface AppView {
  /** Whether the browser has WebMCP. */
  webmcp: boolean;
  map: DeclaredMap;
  context: ReturnType<typeof currentContext>;
  /** Those on offer now. */
  tools: Pick<Tool, "name" | "description" | "annotations">[];
  /** The latest, oldest first. */
  transitions: ViewTransition[];
  parity: {
    in_sync: boolean | null;
    mismatches: number;
    bindings: {
      selector: string;
      path: string;
      status: "match" | "mismatch" | "not_shown" | "redacted";
      shown?: string | boolean;
      state?: Json;
    }[];
  };
}

export function buildAppView<State, Extra>(app: ExposedApp<State, Extra>, tools: readonly Tool[]): AppView {
  const sanitize = app.recorder.sanitizer();
  return {
    webmcp: findModelContext() !== undefined,
    map: app.map,
    context: sanitize(currentContext(app)) as unknown as AppView["context"],
    tools: tools.map(({ name, description, annotations }) => ({ name, description, annotations })),
    transitions: app.recorder.history.recent(RECENT).map(sanitize) as unknown as ViewTransition[],
    parity: checkParity(app) as unknown as AppView["parity"],
  };
}

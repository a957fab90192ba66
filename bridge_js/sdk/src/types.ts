import type { Confirmer } from "./confirmer.js";
import type { Binding, DeclaredMap, MapEdge, MapScreen, MapWorkflow, Thread } from "./hook.js";
import type { Json } from "./json.js";
import type { Result } from "./result.js";
import type { Schema } from "./schema.js";
import type { Hints, Tool } from "./webmcp.js";

export interface RunContext<State> {
  getState(): State;
  /** Aborts when the agent cancels the call. */
  signal: AbortSignal;
  /** The source is `ui` if `perform` started the action, and `tool` if an agent did. */
  source: Cause["source"];
}

/** An action's rules are checked in this order. */
export interface Rules<State> {
  /** Limits the action to these screens. */
  screens?: readonly string[];
  /** Returns the reason why the action cannot be used now, whatever the input. */
  unavailable?(state: State): string | false | undefined;
  /** Returns the reason why the action cannot be used with this input. */
  precondition?(input: never, state: State): string | false | undefined;
  /** Returns the question that a person must approve first. */
  confirm?(input: never, state: State): string;
}

/** Describes something that a person or an agent can do. Its name is the name of its tool. */
export interface Action<State, Extra = unknown> extends Rules<State> {
  description: string;
  inputSchema?: Schema;
  annotations?: Hints;
  /** Names the screen that the action leads to, for the map. */
  to?: string;
  /** Takes the tool off the list while it cannot be used, in place of refusing its calls. */
  hideWhenUnavailable?: boolean;
  /** The race analysis takes the action to decide on these snapshot paths. */
  reads?: readonly string[];
  /** The race analysis takes the action to change these snapshot paths. */
  writes?: readonly string[];
  run(input: never, context: RunContext<State> & Extra): unknown;
}

export interface AppMap {
  screens: readonly Omit<MapScreen, "tools">[];
  /** Adds edges to those that the actions' `screens` and `to` imply. */
  edges?: readonly MapEdge[];
  workflows?: readonly MapWorkflow[];
  /** Tells an agent, in sentences, what it must not do here. */
  forbidden?: readonly string[];
}

export interface AppOptions<State, Extra = unknown> {
  name: string;
  description?: string;
  mode: "developer" | "off";
  actions: Record<string, Action<State, Extra>>;
  map?: AppMap;
  screen?(state: State): string;
  /** Returns the part of the state that agents may see, which by default is all of it. */
  snapshot?(state: State): unknown;
  /** Values at these JSONPaths into the snapshot are hidden from agents. */
  redact?: readonly string[];
  ui?: {
    /** Returns the elements that should be showing a value of the snapshot now. */
    bindings?(state: State): readonly Binding[];
    /** Describes the screen. The default lists the visible headings and the names of the visible fields. */
    observe?(): unknown;
  };
  /** Returns the page's conversations, for the inspector to show. */
  threads?(state: State): readonly Thread[];
  /** Restores the state in which scenarios start. */
  reset?(context: RunContext<State> & Extra): unknown;
}

export interface App {
  /** Runs an action for a person's gesture, through the same checks and log as its tool. */
  perform(action: string, input?: object): Promise<Result>;
  /** Subscribe to show the actions' questions in a dialog of your own. */
  confirmer: Confirmer;
  /** Returns what agents can learn about the app now, or null when it offers them nothing. */
  view(): AppView | null;
  /** Calls the listener after each transition. Returns a function that unsubscribes it. */
  subscribe(listener: () => void): () => void;
  /** Removes the tools and detaches from the inspector. */
  dispose(): void;
}

export interface Cause {
  action: string;
  source: "tool" | "ui" | "page";
}

export interface AgentContext {
  screen: { id: string; title: string | undefined; description: string | undefined } | null;
  ui: unknown;
  can_go_to: { screen: string; action: string }[];
  available_actions: string[];
  unavailable_actions: { name: string; reason: string | undefined }[];
  next: { workflow: string; call: string }[];
}

export interface ViewTransition extends Cause {
  seq: number;
  status: "accepted" | "rejected";
  reason?: string;
  changes: { path: string; before?: Json; after?: Json }[];
}

export interface ParityRow extends Pick<Binding, "selector" | "path"> {
  status: "match" | "mismatch" | "unknown" | "not_shown" | "redacted";
  shown?: string | string[] | boolean;
  state?: Json;
}

/** Holds what an agent can learn from the tools, redacted alike, for a panel in the page itself. */
export interface AppView {
  /** This is true if the browser has WebMCP. */
  webmcp: boolean;
  map: DeclaredMap;
  context: AgentContext;
  tools: Pick<Tool, "name" | "description" | "annotations">[];
  /** Lists the latest transitions, oldest first. */
  transitions: ViewTransition[];
  parity: { in_sync: boolean | null; mismatches: number; bindings: ParityRow[] };
}

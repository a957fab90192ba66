import type { Confirmer } from "./confirmer.js";
import type { Binding, DeclaredMap, MapEdge, MapScreen, MapWorkflow, Thread } from "./hook.js";
import type { Json } from "./json.js";
import type { Refusal } from "./refusal.js";
import type { Schema } from "./schema.js";
import type { Hints, Tool } from "./webmcp.js";

/** What an action returned, with `ok` added. */
export type Result = Refusal | { ok: true; [key: string]: unknown };

export interface RunContext<State> {
  getState(): State;
  /** Aborts when the agent cancels the call. */
  signal: AbortSignal;
  /** `ui` if `perform` started the action, and `tool` if an agent did. */
  source: Cause["source"];
}

/** The conditions on an action, checked in this order. */
export interface Rules<State> {
  /** Where it can be used. By default, everywhere. */
  screens?: readonly string[];
  /** The reason why it cannot be used now, whatever the input. */
  unavailable?(state: State): string | false | undefined;
  /** The reason why it cannot be used with this input. */
  precondition?(input: never, state: State): string | false | undefined;
  /** The question that a person must approve first. */
  confirm?(input: never, state: State): string;
}

/** Something that a person or an agent can do. Its name is the name of its tool. */
export interface Action<State, Extra = unknown> extends Rules<State> {
  description: string;
  inputSchema?: Schema;
  annotations?: Hints;
  /** The screen that it leads to, for the map. */
  to?: string;
  /** Take the tool off the list while it cannot be used, in place of refusing its calls. */
  hideWhenUnavailable?: boolean;
  /** Paths in the snapshot on which it bases its decision, for the quick race analysis. */
  reads?: readonly string[];
  /** Paths in the snapshot that it changes, likewise. */
  writes?: readonly string[];
  run(input: never, context: RunContext<State> & Extra): unknown;
}

export interface AppMap {
  screens: readonly Omit<MapScreen, "tools">[];
  /** Ways between screens other than those that the actions' `screens` and `to` give. */
  edges?: readonly MapEdge[];
  workflows?: readonly MapWorkflow[];
  /** What an agent must not do here, in sentences. */
  forbidden?: readonly string[];
}

export interface AppOptions<State, Extra = unknown> {
  name: string;
  /** What the site is for. */
  description?: string;
  mode: "developer" | "off";
  actions: Record<string, Action<State, Extra>>;
  map?: AppMap;
  screen?(state: State): string;
  /** The part of the state that agents may see. By default, all of it. */
  snapshot?(state: State): unknown;
  /** JSONPaths into the snapshot. */
  redact?: readonly string[];
  ui?: {
    /** The elements that should be showing a value of the snapshot now. */
    bindings?(state: State): readonly Binding[];
    /** What is on screen. By default, the visible headings and the names of the visible fields. */
    observe?(): unknown;
  };
  /** The conversations that the page holds, for the inspector. */
  threads?(state: State): readonly Thread[];
  /** Go back to the state in which scenarios start. */
  reset?(context: RunContext<State> & Extra): unknown;
}

export interface App {
  /** Run an action for a person's gesture, through the same checks and log as its tool. */
  perform(action: string, input?: object): Promise<Result>;
  /** Subscribe to show the actions' questions in a dialog of your own. */
  confirmer: Confirmer;
  /** What agents can learn about the app now, or null when it offers them nothing. */
  view(): AppView | null;
  /** Hear of each transition. Returns the function that ends this. */
  subscribe(listener: () => void): () => void;
  /** Remove the tools and leave the inspector. */
  dispose(): void;
}

/** Who or what is behind a transition. */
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
  status: "match" | "mismatch" | "not_shown" | "redacted";
  shown?: string | boolean;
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

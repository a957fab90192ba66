/**
 * The inspector puts its hook on `window` before any page script runs, or later with a READY_EVENT when it
 * attaches to a page that is already open. Within a version, members are only ever added.
 */

export const HOOK_NAME = "__WEBMCP_INSPECTOR_HOOK__";
export const READY_EVENT = "webmcp-inspector:ready";

export interface MapScreen {
  id: string;
  title?: string;
  description?: string;
  tools?: readonly string[];
}

export interface MapEdge {
  from: string;
  to: string;
  action: string;
}

export interface MapWorkflow {
  name: string;
  description?: string;
  /** Each step is a tool's name. */
  steps: readonly string[];
}

/** Lists what an action reads and writes, as paths into the snapshot. */
export interface MapOperation {
  name: string;
  reads: readonly string[];
  writes: readonly string[];
  /** A guarded action refuses to act on a state that has changed since it was read. */
  guarded: boolean;
}

export interface DeclaredMap {
  screens: readonly MapScreen[];
  edges: readonly MapEdge[];
  workflows: readonly MapWorkflow[];
  operations?: readonly MapOperation[];
}

/** `cents` shows a hundredth of the value, `percent` a hundred times it, `length` the size of a list. */
export type BindingFormat = "cents" | "percent" | "length";

/** Names an element that should show the value at `path` in the snapshot. */
export interface Binding {
  selector: string;
  path: string;
  format?: BindingFormat;
}

export interface ThreadMessage {
  /** An id must be unique in its thread, and the same every time. */
  id: string | number;
  /** The author is `human`, `customer_agent`, `service_agent`, or a name of the site's own. */
  actor: string;
  text: string;
}

export interface Thread {
  id: string;
  title?: string;
  status?: string;
  /** Messages are listed oldest first. */
  messages: readonly ThreadMessage[];
}

export interface AttachedApp {
  name: string;
  /** Returns the state with secrets left in. The inspector finds their copies, and never stores them. */
  snapshot(): unknown;
  /** Names the secrets by JSONPaths into the snapshot, without the leading `$.`. */
  redact?: readonly string[];
  screen?(): string | null;
  map?: DeclaredMap;
  bindings?(): readonly Binding[];
  /** Returns the threads with secrets left in. A new message belongs to the transition that follows it. */
  threads?(): readonly Thread[];
  /** Returns the whole state of the store behind the snapshot, so that the store is not listed twice. */
  storeState?(): unknown;
}

export interface AppTransition {
  action: string;
  /** Holds the reason if the action was refused. */
  rejected?: string;
}

export interface AppLink {
  /** Call right after each change of state, and after each refusal. */
  transition(transition: AppTransition): void;
  detach(): void;
}

export interface InspectorHook {
  version: 1;
  attach(app: AttachedApp): AppLink;
  /**
   * Call from inside a tool when it starts to wait for a person. Call the returned function once the wait
   * is over and before the tool goes on, so that what follows is credited to the call.
   */
  waitForPerson(reason: string): () => void;
}

export function findHook(): InspectorHook | undefined {
  const hook = (globalThis as { [HOOK_NAME]?: InspectorHook })[HOOK_NAME];
  return hook?.version === 1 ? hook : undefined;
}

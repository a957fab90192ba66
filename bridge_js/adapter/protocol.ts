/** What the adapter and the inspector say to each other. inspector/browser/adapter_messages.py is the other half. */

import type { DeclaredMap } from "../sdk/src/hook";

export type Plain = null | boolean | number | string | Plain[] | PlainObject;
export interface PlainObject {
  [key: string]: Plain;
}
export type Path = (string | number)[];

export type Edit =
  | [op: "set", path: Path, value: Plain, position?: number]
  | [op: "replace", path: Path, before: Plain, after: Plain]
  | [op: "remove", path: Path]
  | [op: "splice", path: Path, start: number, count: number, items: Plain[]];

/** Marks the text of a password or card field on its way to the inspector, which hides it. */
export const SECRET_MARK = "\ue000secret:";

export interface Config {
  /** Tells this inspector's adapter from one that an earlier inspector left in the page. */
  session: string;
  /** Seconds. */
  settle: number;
  /** Off, a step waits only for what it did when version 1 recordings were made. */
  patient: boolean;
  clock: number | null;
  seed: number | null;
  /** Whether to supply `navigator.modelContext`. */
  legacyAlias: boolean;
  /** The page was already running when the adapter arrived. */
  late: boolean;
  /** Each root to read, with its kind, from the table in inspector/model/roots.py. */
  roots: Record<string, "store" | "storage" | "url" | "component" | "screen" | "style">;
}

declare const ADAPTER_CONFIG: Config;
export const config = ADAPTER_CONFIG;

export type Surface = "document" | "navigator" | "polyfill";
export type GestureKind = "click" | "fill" | "select" | "check" | "press";

export interface ToolReport {
  name: string;
  title?: string;
  description: string;
  inputSchema?: Plain;
  outputSchema?: Plain;
  annotations: PlainObject;
  exposedTo: string[];
  kind: "imperative" | "declarative";
  surface: Surface;
  source?: { url: string; line: number; column: number };
}

export interface BindingReport {
  selector: string;
  path: string;
  format?: string;
  origin: "sdk" | "attribute" | "user";
}

export interface RequestReport {
  method: string;
  url: string;
  status?: number;
  request_body?: Plain;
  response_body?: Plain;
  error?: string;
  stubbed?: boolean;
}

/** A thread, with only the messages that are new or have changed. */
export interface ThreadReport {
  id: string;
  title: string;
  status: string;
  messages: { id: string; actor: string; text: string }[];
}

export type Report =
  | { type: "hello"; url: string; api: "native" | "adapter" | "none"; name: string; late: boolean }
  | { type: "call"; tool: string; args: Plain }
  | { type: "asking"; ticket: number; tool: string | null }
  | { type: "waiting"; reason: string | null }
  | { type: "answer"; ms: number; result?: Plain; error?: string; stack?: string; told?: string }
  | { type: "cancelled"; reason?: string }
  | { type: "settled"; pending: string[] }
  | { type: "running"; typing: boolean }
  | { type: "gesture"; gesture: GestureKind; selector: string; name: string; value?: Plain; form?: string }
  | { type: "form"; tool: string }
  | {
      type: "transition";
      edits: Edit[];
      action?: string;
      rejected?: string;
      uncertain: boolean;
      byTimer: boolean;
      announced?: string[];
    }
  | { type: "registered"; tool: ToolReport }
  | { type: "unregistered"; name: string }
  | { type: "sent" | "request"; id: number; request: RequestReport; listed: boolean }
  | { type: "app"; name: string; map?: DeclaredMap; redact: readonly string[] }
  | { type: "screen"; screen: string | null }
  | { type: "threads"; threads: ThreadReport[]; action?: string }
  | { type: "rendered"; bindings: { binding: BindingReport; rendered?: Plain }[] }
  | { type: "mark"; at: number }
  | { type: "problem"; code: string; detail: string };

/** `cause` numbers a call, a gesture or the load within this document. 0 is the page by itself. */
export type Message = Report & { cause: number };

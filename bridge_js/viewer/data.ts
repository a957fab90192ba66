/** What inspector/exports/html_viewer.py puts into the page, and the state at any point in it. */

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Actor = "human" | "agent" | "page";
export type Concern = "bad" | "warn" | "plain";
export type Remark = [label: string, text: string, concern: Concern];

export interface NetChange {
  path: string;
  before?: Json;
  after?: Json;
}

/** Without phrases, it is one change that its values tell best. */
export interface Line {
  changes: NetChange[];
  path?: string;
  phrases?: [text: string, side: "old" | "new" | "plain" | "aside"][];
}

export interface Step {
  number: number;
  actor: Actor;
  label: string;
  status: string;
  start: number;
  end: number;
  last_event: number;
  mismatch: boolean;
  noise: boolean;
  note: string;
  facts: [name: string, value: Json][];
  badges: [text: string, concern: Concern][];
  remarks: Remark[];
  lines: Line[];
  without_changes: string;
  interim: Remark[];
  late: Line[];
  tools_added: string[];
  tools_removed: string[];
  picture: string | null;
}

export interface Tool {
  id: number;
  name: string;
  description: string;
  inputSchema: Json;
  annotations: Record<string, Json>;
}

export interface ParityRow {
  binding: { selector: string; path: string };
  verdict: "match" | "mismatch" | "absent" | "unknown";
  rendered?: Json;
  value?: Json;
  reason: string;
}

interface Change {
  segments: (string | number)[];
  before?: Json;
  after?: Json;
  position?: number;
}

interface Entry {
  position: number;
  changes?: Change[];
  added?: Tool[];
  removed?: number[];
  rows?: ParityRow[];
  url?: string;
}

interface Recording {
  info: { target: string; started: string; browser: string; hidden_paths: string[] };
  titles: { late: string; interim: string };
  root_order: string[];
  steps: Step[];
  log: Entry[];
}

export interface Moment {
  applied: number;
  state: Record<string, Json>;
  tools: Map<number, Tool>;
  parity: ParityRow[];
  url: string;
}

export const recording: Recording = JSON.parse(document.getElementById("recording")?.textContent ?? "");

const MOST_CHECKPOINTS = 32;
const FEWEST_ENTRIES_APART = 500;

export class Playhead {
  private moment: Moment = { applied: 0, state: {}, tools: new Map(), parity: [], url: "" };
  private readonly checkpoints = [structuredClone(this.moment)];
  private readonly spacing: number;

  constructor(private readonly log: Entry[]) {
    this.spacing = Math.max(FEWEST_ENTRIES_APART, Math.ceil(log.length / MOST_CHECKPOINTS));
  }

  at(position: number): Moment {
    const isReached = ({ applied }: Moment) => (this.log[applied - 1]?.position ?? 0) <= position;
    if (!isReached(this.moment))
      this.moment = structuredClone(this.checkpoints.findLast(isReached) as Moment);
    const moment = this.moment;
    for (let entry = this.log[moment.applied]; entry && entry.position <= position; ) {
      for (const change of entry.changes ?? []) apply(change, moment.state);
      for (const id of entry.removed ?? []) moment.tools.delete(id);
      for (const tool of entry.added ?? []) moment.tools.set(tool.id, tool);
      moment.parity = entry.rows ?? moment.parity;
      moment.url = entry.url ?? moment.url;
      entry = this.log[++moment.applied];
      if (moment.applied === this.checkpoints.length * this.spacing)
        this.checkpoints.push(structuredClone(moment));
    }
    return moment;
  }
}

export function succeeded(step: Step): boolean {
  return step.status === "completed" || step.status === "navigated";
}

export function isProblem(step: Step): boolean {
  return step.mismatch || !succeeded(step) || step.badges.some(([, concern]) => concern === "bad");
}

export function isBranch(value: Json | undefined): value is Json[] | Record<string, Json> {
  return typeof value === "object" && value !== null;
}

function apply({ segments, before, after, position }: Change, state: Json): void {
  let parent: Json | undefined = state;
  for (const key of segments.slice(0, -1)) {
    parent =
      isBranch(parent) && Object.hasOwn(parent, key) ? (parent as Record<string, Json>)[key] : undefined;
  }
  const key = segments.at(-1) ?? "";
  if (Array.isArray(parent)) {
    parent.splice(
      Number(key),
      before === undefined ? 0 : 1,
      ...(after === undefined ? [] : [structuredClone(after)]),
    );
  } else if (isBranch(parent)) {
    const following = position === undefined ? [] : Object.entries(parent).slice(position);
    for (const [name] of following) delete parent[name];
    if (after === undefined) delete parent[key];
    else define(parent, key, structuredClone(after));
    for (const [name, value] of following) define(parent, name, value);
  }
}

/** Assigning to a key called `__proto__` would not add it. */
function define(parent: object, key: string | number, value: Json): void {
  Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
}

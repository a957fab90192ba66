import { child, equal, formatPath, isBranch, type Json, type JsonObject, type Key } from "./json.js";
import { type Hidden, hiddenUnder, type Redactor } from "./redaction.js";
import { isCredential } from "./secrets.js";
import { MAX_RESPONSE, size, truncate } from "./size-limits.js";

const CAPACITY = 500;
const MAX_ENTRY = 4000;

interface Side {
  value: Json | undefined;
  hidden: Hidden;
}

/** Yields the smallest differences between two snapshots, masked. A changed secret is still a change. */
export function* changes(before: Side, after: Side, redactor: Redactor, keys: Key[] = []): Generator<Json> {
  const [a, b] = [before.value, after.value];
  if (a === b) return;
  const secret = before.hidden === true || after.hidden === true;
  const whole = secret || isCredential(keys, a) || isCredential(keys, b);
  if (!whole && isBranch(a) && isBranch(b) && Array.isArray(a) === Array.isArray(b)) {
    for (const name of new Set([...Object.keys(a), ...Object.keys(b)])) {
      const key = Array.isArray(a) ? Number(name) : name;
      if (child(a, key) === child(b, key)) continue;
      const at = (side: Side) => ({ value: child(side.value, key), hidden: hiddenUnder(side.hidden, key) });
      yield* changes(at(before), at(after), redactor, [...keys, key]);
    }
  } else if (!equal(a, b)) {
    yield {
      path: formatPath(keys),
      ...(a === undefined ? {} : { before: redactor.mask(a, secret || before.hidden, keys) }),
      ...(b === undefined ? {} : { after: redactor.mask(b, secret || after.hidden, keys) }),
    };
  }
}

/** Keeps the latest transitions, numbered from 1. */
export class TransitionHistory {
  readonly #entries: JsonObject[] = [];
  latest = 0;

  add(entry: JsonObject): void {
    this.#entries.push(truncate({ seq: ++this.latest, ...entry }, MAX_ENTRY));
    if (this.#entries.length > CAPACITY) this.#entries.shift();
  }

  recent(count: number): JsonObject[] {
    return this.#entries.slice(-count);
  }

  /** Returns the transitions after `cursor`. A page that would be too long ends early, as does its cursor. */
  page(cursor: number, limit: number, scrub: (entry: Json) => Json): JsonObject {
    const forgotten = this.latest - this.#entries.length;
    const start = Math.max(cursor, forgotten);
    const transitions: Json[] = [];
    let room = MAX_RESPONSE - 200;
    for (const stored of this.#entries.slice(start - forgotten, start - forgotten + limit)) {
      const entry = truncate(scrub(stored) as JsonObject, MAX_ENTRY);
      room -= size(entry) + 1;
      if (room < 0) break;
      transitions.push(entry);
    }
    const next = start + transitions.length;
    return { transitions, next_cursor: next, has_more: next < this.latest, dropped: start - cursor };
  }
}

import { equal, isBranch, type Json, type Key, mapChildren, parseJson, pathProblem, select } from "./json.js";
import { isCredential, JWT, namesCredential, SECRETS_IN_TEXT } from "./secrets.js";

const REDACTED = "[redacted]";
const MIN_COPY_LENGTH = 6;
const MAX_FORMER_SECRETS = 200;

/** Marks the secret parts of a value: all of it, those under some of its keys, or none. */
export type Hidden = true | Map<Key, Hidden> | undefined;

export function hiddenUnder(hidden: Hidden, key: Key): Hidden {
  return hidden === true || hidden?.get(key);
}

/** Tells whether a path into a redacted snapshot selects a hidden value, or something around or in one. */
export function reachesSecret(snapshot: Json, path: string): boolean {
  const found = select(snapshot, path);
  if (found.length) return found.some(({ value }) => JSON.stringify(value).includes(REDACTED));
  const parents = [...path.matchAll(/[.[]/g)].map(({ index }) => path.slice(0, index));
  return parents.some(
    (parent) => !pathProblem(parent) && select(snapshot, parent).some(({ value }) => value === REDACTED),
  );
}

function hide(hidden: Hidden, [key, ...rest]: Key[]): Hidden {
  if (hidden === true || key === undefined) return true;
  return (hidden ?? new Map<Key, Hidden>()).set(key, hide(hidden?.get(key), rest));
}

/** Hides secrets where they live, and remembers them so as to hide their copies too. */
export class Redactor {
  readonly #paths: readonly string[];
  #secrets = new Set<string>();
  /** Former secrets are listed oldest first. */
  #formerSecrets: string[] = [];
  #pattern: RegExp | undefined;

  constructor(paths: readonly string[]) {
    const problem = paths.map(pathProblem).find(Boolean);
    if (problem) throw new TypeError(`redact: ${problem}`);
    this.#paths = paths;
  }

  get secretsChanged(): boolean {
    return !this.#pattern;
  }

  locate(snapshot: Json): Hidden {
    const found = this.#paths.flatMap((path) => select(snapshot, path));
    return found.reduce<Hidden>((hidden, { keys }) => hide(hidden, keys), undefined);
  }

  mask(value: Json, hidden?: Hidden, keys: Key[] = []): Json {
    if (hidden === true || isCredential(keys, value)) {
      this.#remember(Number.isInteger(value) ? String(value) : value);
      return REDACTED;
    }
    if (typeof value === "string") return this.#maskText(value, keys);
    if (!isBranch(value)) return value;
    return mapChildren(value, (item, key) => this.mask(item, hiddenUnder(hidden, key), [...keys, key]));
  }

  /** Masks a whole snapshot. Secrets that it no longer holds are kept for a while, as copies may remain. */
  maskSnapshot(snapshot: Json): Json {
    const earlier = [...this.#formerSecrets, ...this.#secrets];
    this.#secrets = new Set();
    const masked = this.mask(snapshot, this.locate(snapshot));
    // Typing a secret leaves all its beginnings behind. Hiding those would let a caller guess letter by letter.
    const gone = [...new Set(earlier.reverse())]
      .filter((old) => !this.#secrets.has(old))
      .slice(0, MAX_FORMER_SECRETS);
    const longer = [...this.#secrets, ...gone];
    this.#formerSecrets = gone
      .filter((old) => !longer.some((other) => other.length > old.length && other.startsWith(old)))
      .reverse();
    this.#pattern = undefined;
    return masked;
  }

  /** Hides the copies of every secret seen so far. */
  scrub(value: Json): Json {
    if (typeof value === "string") return this.#scrubText(value);
    if (!isBranch(value)) return value;
    if (Array.isArray(value)) return value.map((item) => this.scrub(item));
    const entries = Object.entries(value).map(([key, item]) => [this.#scrubText(key), this.scrub(item)]);
    return Object.fromEntries(entries);
  }

  #maskText(text: string, keys: Key[]): string {
    const parsed = /^[{[]/.test(text) ? parseJson(text) : undefined;
    if (parsed) {
      const masked = this.mask(parsed, undefined, keys);
      return equal(masked, parsed) ? text : JSON.stringify(masked);
    }
    const replace = (found: string, ...rest: unknown[]) => {
      const { lead, name, secret } = rest.at(-1) as { lead: string; name?: string; secret: string };
      return name && !namesCredential(name) ? found : lead + this.mask(secret, true);
    };
    return SECRETS_IN_TEXT.reduce((rest, pattern) => rest.replace(pattern, replace), text);
  }

  #scrubText(text: string): string {
    if (!this.#pattern) {
      const longestFirst = [...this.#secrets, ...this.#formerSecrets].sort((a, b) => b.length - a.length);
      const literals = [REDACTED, ...longestFirst].map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
      this.#pattern = new RegExp([JWT.source, ...literals].join("|"), "g");
    }
    return text.replace(this.#pattern, REDACTED);
  }

  #remember(value: Json): void {
    if (isBranch(value)) {
      for (const item of Object.values(value)) this.#remember(item);
    } else if (typeof value === "string" && value.length >= MIN_COPY_LENGTH && !this.#secrets.has(value)) {
      this.#secrets.add(value);
      // A copy is masked like any other text before it is scrubbed, so that form must be known too.
      this.#remember([value.replace(/^Bearer /, ""), this.#maskText(value, [])]);
      this.#pattern = undefined;
    }
  }
}

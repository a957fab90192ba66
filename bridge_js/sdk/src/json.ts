import { exec, type JsonValue } from "jsonpath-rfc9535";

export type Json = JsonValue;
export type JsonObject = { [key: string]: Json };
export type Key = string | number;

const MAX_DEPTH = 100;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isBranch(value: unknown): value is JsonObject | Json[] {
  return typeof value === "object" && value !== null;
}

export function child(value: Json | undefined, key: Key): Json | undefined {
  return isBranch(value) && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;
}

export function mapChildren(value: JsonObject | Json[], change: (item: Json, key: Key) => Json): Json {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item, key)]));
}

// Deeply frozen parts, as Redux Toolkit makes, are copied once. An unchanged branch then keeps its
// identity from one snapshot to the next, and a diff can skip it.
const frozenCopies = new WeakMap<object, Json>();

export function toJson(value: unknown, ancestors: object[] = []): Json {
  if (typeof value === "bigint") return String(value);
  if (value === undefined || typeof value === "function" || typeof value === "symbol") return null;
  if (!isBranch(value)) return value as Json;
  const known = frozenCopies.get(value);
  if (known) return known;
  if (ancestors.includes(value)) return "[circular]";
  if (ancestors.length >= MAX_DEPTH) return "[too deep]";
  if (value instanceof Date) return value.toJSON();

  let source: JsonObject | Json[] = value;
  if (value instanceof Map) source = Object.fromEntries(value);
  if (value instanceof Set) source = [...value];
  let frozen = source === value && Object.isFrozen(value);
  ancestors.push(value);
  const copy = mapChildren(source, (item) => {
    const itemCopy = toJson(item, ancestors);
    frozen &&= !isBranch(item) || frozenCopies.has(item);
    return itemCopy;
  });
  ancestors.pop();
  if (frozen) frozenCopies.set(value, copy);
  return copy;
}

export function parseJson(text: string): Json | undefined {
  try {
    return toJson(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Returns what a JSONPath selects. The leading `$.` may be left out. Throws if the path is malformed. */
export function select(root: Json, path: string): { value: Json; keys: Key[] }[] {
  const found: { value: Json; keys: Key[] }[] = [];
  const whole = path.startsWith("$") ? path : `$${path.startsWith("[") ? "" : "."}${path}`;
  exec(root, whole, (value, keys) => found.push({ value, keys: keys.map(unescapeKey) }));
  return found;
}

function unescapeKey(key: Key): Key {
  if (typeof key === "number") return key;
  return JSON.parse(`"${key.replaceAll("\\'", "'").replaceAll('"', '\\"')}"`);
}

export function pathProblem(path: string): string | undefined {
  try {
    select(null, path);
    return undefined;
  } catch {
    return `${JSON.stringify(path)} is not a JSONPath, such as cart.items[0].id.`;
  }
}

/** Returns the value at a path, or the list of values where the path can select several. */
export function valueAt(root: Json, path: string): Json | undefined {
  const values = select(root, path).map(({ value }) => value);
  const unquoted = path.replace(/"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/g, "");
  return /[*?:,]|\.\./.test(unquoted) ? values : values[0];
}

export function formatPath(keys: readonly Key[]): string {
  const parts = keys.map((key) =>
    /^[a-z_]\w*$/i.test(String(key)) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  return parts.join("").replace(/^\./, "") || "$";
}

export function lengthOf(value: Json | undefined): number | undefined {
  return typeof value === "string"
    ? [...value].length
    : isBranch(value)
      ? Object.keys(value).length
      : undefined;
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (!isBranch(a) || !isBranch(b)) return a === b;
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => equal(child(a, key), child(b, key)))
  );
}

/** Looks a key up without finding inherited members such as `constructor`. */
export function own<Value>(record: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

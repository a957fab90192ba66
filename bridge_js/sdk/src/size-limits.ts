import { isBranch, type Json, type JsonObject, mapChildren } from "./json.js";

/** Sizes are counted in characters of JSON. */
export const MAX_RESPONSE = 16_000;
export const MAX_INPUT = 100_000;

export function size(value: unknown): number {
  return JSON.stringify(value).length;
}

/** Returns as much of the value as fits. A cut one is marked `truncated`, with a note at each cut. */
export function truncate(value: JsonObject, limit = MAX_RESPONSE): JsonObject {
  if (size(value) <= limit) return value;
  for (let width = 256; width >= 1; width /= 2) {
    const depth = 2 + 2 * Math.log2(width);
    const pruned = mapChildren(value, (item) => prune(item, width, depth)) as JsonObject;
    if (size({ ...pruned, truncated: true }) <= limit) return { ...pruned, truncated: true };
  }
  const plainFields = Object.entries(value).filter(([key, item]) => !isBranch(item) && key.length <= 20);
  return { ...(prune(Object.fromEntries(plainFields.slice(0, 8)), 1, 1) as JsonObject), truncated: true };
}

function prune(value: Json, width: number, depth: number): Json {
  const longest = Math.max(120, width * 32);
  if (typeof value === "string" && value.length > longest) {
    return `${value.slice(0, longest).replace(/[\ud800-\udbff]$/, "")}… (${value.length} characters)`;
  }
  if (!isBranch(value)) return value;
  if (depth === 0) return "…";
  const shorter = (item: Json) => prune(item, width, depth - 1);
  if (Array.isArray(value)) {
    const rest = value.length > width ? [`… ${value.length - width} more`] : [];
    return [...value.slice(0, width).map(shorter), ...rest];
  }
  // Records have few keys and lose their meaning without one, so objects are cut later than lists.
  const entries = Object.entries(value);
  const kept = entries.slice(0, Math.max(width, 12));
  const rest: JsonObject =
    entries.length > kept.length ? { "…": `${entries.length - kept.length} more` } : {};
  return { ...(mapChildren(Object.fromEntries(kept), shorter) as JsonObject), ...rest };
}

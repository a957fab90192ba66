/**
 * Turns any value into plain JSON without disturbing it. What has not changed since the last capture keeps
 * its identity, so that the diff can skip it.
 */

import { keys, messageOf, parse } from "../natives";
import type { Plain, PlainObject } from "../protocol";

const DEEPEST = 100;
const MOST_VALUES = 1_000_000;
const LONGEST_TEXT = 16 * 1024 * 1024;
const MOST_CHARACTERS = 32 * 1024 * 1024;
const TOO_LARGE = "[cut: too large]";
const UNSEEN = Symbol();

/** Counts the values that have been cut, to tell whether a reading was whole. */
export let cuts = 0;

/** Sees each object first, and returns it or what to capture in its place. */
export type Substitute = (raw: object) => unknown;

/** Captures one value again and again. If it is `immutable`, an object that is the same has the same content. */
export class Capturer {
  private raw: unknown = UNSEEN;
  private plain: Plain | undefined;
  private ancestors: object[] = [];
  private budget = 0;
  private characters = 0;

  constructor(
    private readonly immutable: boolean,
    private readonly substitute?: Substitute,
  ) {}

  capture(raw: unknown): Plain | undefined {
    this.ancestors = [];
    this.budget = MOST_VALUES;
    this.characters = MOST_CHARACTERS;
    this.plain = this.value(raw, this.raw, this.plain);
    if (this.immutable) this.raw = raw;
    return this.plain;
  }

  private value(raw: unknown, oldRaw: unknown, old: Plain | undefined): Plain | undefined {
    if (typeof raw === "string") return this.text(raw);
    if (typeof raw !== "object" || raw === null) return scalar(raw);
    if (raw === oldRaw && old !== undefined) return old;
    if (this.ancestors.includes(raw)) return "[circular]";
    if (this.ancestors.length >= DEEPEST) return cut("[cut: nested too deep]");
    if (this.budget < 0 || this.characters < 0) return cut(TOO_LARGE);
    this.ancestors.push(raw);
    try {
      const substitute = this.substitute ? this.substitute(raw) : raw;
      if (substitute !== raw) return this.value(substitute, UNSEEN, old);
      if (Array.isArray(raw)) return this.items(raw, oldRaw, old);
      const standIn = standInFor(raw);
      if (standIn === raw) return this.members(raw, oldRaw, old);
      return this.value(standIn, oldRaw instanceof Map ? standInFor(oldRaw) : UNSEEN, old);
    } catch (error) {
      return `[threw: ${messageOf(error)}]`;
    } finally {
      this.ancestors.pop();
    }
  }

  private text(raw: string): string {
    if (this.characters < 0) return cut(TOO_LARGE);
    this.characters -= Math.min(raw.length, LONGEST_TEXT);
    return raw.length > LONGEST_TEXT ? cut(`${raw.slice(0, LONGEST_TEXT)}[cut: too long]`) : raw;
  }

  private items(raw: unknown[], oldRaw: unknown, old: Plain | undefined): Plain[] {
    if (raw.length > MOST_VALUES) return [cut(TOO_LARGE)];
    const before = Array.isArray(old) ? old : [];
    // V8 indexes a frozen array at half the speed of its copy.
    const items = [...raw];
    const oldItems: unknown[] = Array.isArray(oldRaw) && oldRaw.length === before.length ? [...oldRaw] : [];
    const shift = before.length - items.length;
    const shortest = Math.min(items.length, oldItems.length);
    let start = 0;
    while (start < shortest && items[start] === oldItems[start]) start++;
    let end = items.length;
    while (items.length - end < shortest - start && items[end - 1] === oldItems[end - 1 + shift]) end--;
    this.budget -= end - start;
    const middle: Plain[] = [];
    let same = before === old && shift === 0;
    for (let index = start; index < end; index++) {
      const item = this.value(items[index], oldItems[index], before[index]) ?? null;
      same &&= item === before[index];
      middle.push(item);
    }
    if (same) return before;
    return middle.length === items.length
      ? middle
      : before.slice(0, start).concat(middle, before.slice(end + shift));
  }

  private members(raw: object, oldRaw: unknown, old: Plain | undefined): PlainObject {
    const before = isPlainObject(old) ? old : undefined;
    const names = keys(raw);
    const result = emptyObject();
    let count = 0;
    let same = true;
    this.budget -= names.length;
    for (const name of names) {
      this.characters -= name.length;
      const member = this.value(read(raw, name), before && read(oldRaw, name), before?.[name]);
      if (member === undefined) continue;
      result[name] = member;
      same &&= member === before?.[name];
      count++;
    }
    return before && same && count === keys(before).length ? before : result;
  }
}

export function capture(raw: unknown): Plain {
  return new Capturer(false).capture(raw) ?? null;
}

export function parsedIfJson(text: string): Plain {
  try {
    return /^\s*[[{]/.test(text) ? capture(parse(text)) : text;
  } catch {
    return text;
  }
}

/** Has no inherited keys, so that `__proto__` and `constructor` are keys like any other. */
export function emptyObject(): PlainObject {
  return Object.create(null);
}

export function isPlainObject(value: Plain | undefined): value is PlainObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function cut(standIn: string): string {
  cuts++;
  return standIn;
}

function read(owner: unknown, name: string): unknown {
  try {
    return typeof owner === "object" && owner !== null ? (owner as Record<string, unknown>)[name] : undefined;
  } catch (error) {
    return `[threw: ${messageOf(error)}]`;
  }
}

function scalar(raw: unknown): Plain | undefined {
  switch (typeof raw) {
    case "number":
      return Number.isFinite(raw) ? raw : String(raw);
    case "boolean":
      return raw;
    case "bigint":
      return `${raw}n`;
    case "symbol":
      return raw.toString();
    case "object":
      return null;
    default:
      return undefined;
  }
}

/** What to capture in place of an object whose own keys do not tell its content. */
function standInFor(raw: object): unknown {
  const prototype = Object.getPrototypeOf(raw);
  if (prototype === Object.prototype || prototype === null) {
    return "$$typeof" in raw && typeof raw.$$typeof === "symbol" ? "[React element]" : raw;
  }
  if (raw instanceof Date) return Number.isNaN(raw.getTime()) ? "Invalid Date" : raw.toISOString();
  if (raw instanceof Set) return [...raw];
  if (raw instanceof Map) {
    return [...raw.keys()].every((key) => typeof key !== "object") ? Object.fromEntries(raw) : [...raw];
  }
  if (raw instanceof Element) return `[<${raw.localName}${raw.id ? `#${raw.id}` : ""}>]`;
  if (raw instanceof Node) return `[${raw.nodeName}]`;
  if (raw instanceof Error) return `${raw.name}: ${raw.message}`;
  if (raw instanceof RegExp || raw instanceof URL) return String(raw);
  if (ArrayBuffer.isView(raw) && raw.byteLength <= 4096) return Array.from(raw as Uint8Array);
  const tag = Object.prototype.toString.call(raw).slice(8, -1);
  if (tag !== "Object" && tag in window) return `[${tag}]`;
  return "toJSON" in raw && typeof raw.toJSON === "function" ? raw.toJSON() : raw;
}

// biome-ignore-all lint/performance/useDomNodeTextContent: what is drawn matters here, not what the DOM holds
// These rules mirror inspector/analysis/parity.py. Both must pass tests/conformance/parity.json.
import type { Binding } from "./hook.js";
import { equal, isBranch, type Json, lengthOf, own, pathProblem, valueAt } from "./json.js";
import { reachesSecret } from "./redaction.js";
import { namesCredential } from "./secrets.js";
import type { ParityRow } from "./types.js";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
type Shown = NonNullable<ParityRow["shown"]>;

const FIELDS = "input, select, textarea";
const SCALES = { cents: 0.01, percent: 100, length: 1 };
const MINUS = /((^|: )[-−] |(^| )[-−][A-Z]{1,3}|[-−])[^\p{L}\p{N}_\s]{0,2} ?$/u;
// 1,234 is either of two numbers, depending on the reader's country.
const NOTATIONS = [
  /^(\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.(\d+))?$/,
  /^(\d+|[1-9]\d{0,2}(?:\.\d{2,3})*\.\d{3})(?:,(\d+))?$/,
];

function visible<E extends HTMLElement>(selector: string): E[] {
  return [...document.querySelectorAll<E>(selector)].filter((element) => element.getClientRects().length > 0);
}

/** Fields are named without their values, since what is being typed is not yet known to be secret. */
export function observeScreen(): object {
  return {
    headings: visible("h1, h2").map((heading) => heading.innerText),
    fields: visible<Field>(FIELDS).map((field) => ({
      name: field.name || field.id,
      label: field.ariaLabel ?? field.labels?.[0]?.innerText.split("\n")[0] ?? "",
      type: field.type,
    })),
  };
}

function rendered(element: HTMLElement): Shown {
  if (element.matches("[type=checkbox], [type=radio]")) return (element as HTMLInputElement).checked;
  if (element instanceof HTMLSelectElement && element.multiple)
    return [...element.selectedOptions].map(({ value }) => value);
  return element.matches(FIELDS) ? (element as Field).value : element.innerText;
}

/** Unicode keeps each script's digits in a run from zero to nine. */
function digitValue(code: number): number {
  return /\p{Nd}/u.test(String.fromCodePoint(code - 1)) ? (digitValue(code - 1) + 1) % 10 : 0;
}

function showsNumber(text: string, expected: number, minDecimals: number): boolean {
  const ascii = text.replace(/\p{Nd}/gu, (digit) => String(digitValue(digit.codePointAt(0) ?? 0)));
  const [, before = "", figure = ""] = /^(\D*)(\d(?:[.,'’]?\d| \d{3}\b)*)/.exec(ascii) ?? [];
  const sign = MINUS.test(before) || /^\(\D{1,3}[\d.,]+\)$/.test(ascii) ? -1 : 1;
  return NOTATIONS.some((notation) => {
    const [, whole, fraction = ""] = notation.exec(figure.replace(/[ '’]/g, "")) ?? [];
    const tolerance = 0.5 / 10 ** Math.max(fraction.length, minDecimals) + 1e-9;
    const number = sign * Number(`${whole?.replace(/\D/g, "")}.${fraction}`);
    return whole !== undefined && Math.abs(number - expected) <= tolerance;
  });
}

/** Returns undefined if the two cannot be compared. */
function agrees(shown: Shown, state: Json, format = ""): boolean | undefined {
  const value = (format === "length" ? lengthOf(state) : undefined) ?? state;
  const scale = own(SCALES, format || "length");
  const tidy = (item: Json) => String(item).replace(/\s+/g, " ").trim().toUpperCase();
  if (!scale) return undefined;
  if (Array.isArray(shown) && Array.isArray(value))
    return equal(shown.map(tidy).sort(), value.map(tidy).sort());
  if (isBranch(value)) return undefined;
  if (typeof shown === "boolean") return shown === Boolean(value);
  const text = tidy([shown].flat().join(" "));
  if (typeof value === "boolean") return (value ? /^(TRUE|YES|ON)$/ : /^(FALSE|NO|OFF)$/).test(text);
  if (value === null) return !/[\p{L}\p{N}]/u.test(text);
  if (typeof value === "string" && text === tidy(value)) return true;
  if (typeof value === "string" && !/^-?\d{1,15}(\.\d+)?$/.test(value)) return false;
  return showsNumber(text, Number(value) * scale, format === "cents" ? 2 : 0);
}

/** Takes the redacted snapshot. A secret gets no verdict, which would tell a caller if a guess was right. */
export function compareBinding(
  binding: Binding,
  snapshot: Json,
  sanitize: (value: unknown) => Json,
): ParityRow {
  const row = { selector: sanitize(binding.selector) as string, path: sanitize(binding.path) as string };
  const { selector, path, format } = binding;
  if (pathProblem(path)) return { ...row, status: "unknown" };
  if (reachesSecret(snapshot, path)) return { ...row, status: "redacted" };
  const [element] = visible(selector);
  if (!element) return { ...row, status: "not_shown" };
  const state = valueAt(snapshot, path);
  // A field can hold a secret that has not reached the state yet.
  const atCredential = typeof state !== "boolean" && path.split(/[^\w-]/).some(namesCredential);
  if (atCredential || element.matches("[type=password]")) return { ...row, status: "redacted" };
  const shown = sanitize(rendered(element)) as Shown;
  const same = state === undefined ? undefined : agrees(shown, state, format);
  const status = same === undefined ? "unknown" : same ? "match" : "mismatch";
  return { ...row, status, shown, state: state ?? null };
}

// biome-ignore-all lint/performance/useDomNodeTextContent: what is drawn matters here, not what the DOM holds
import type { Binding } from "./hook.js";
import { type Json, valueAt } from "./json.js";
import { reachesSecret } from "./redaction.js";
import { namesCredential } from "./secrets.js";
import type { ParityRow } from "./types.js";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const FIELDS = "input, select, textarea";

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

function rendered(element: HTMLElement): string | boolean {
  if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type))
    return element.checked;
  return element.matches(FIELDS) ? (element as Field).value : element.innerText;
}

/** The text's first figure, whatever its currency sign and grouping. */
function readNumber(text: string): { value: number; decimals: number } | undefined {
  const [, before = "", figure = ""] = /^(\D*)(\d(?:[.,'’\s]?\d)*)/.exec(text) ?? [];
  const sign = /[-−]/.test(before) ? -1 : 1;
  const commaIsDecimal = new Intl.NumberFormat(document.documentElement.lang || "en")
    .format(0.5)
    .includes(",");
  // Only a lone mark before exactly three digits is ambiguous, and the page's language decides it.
  const mark = /^[1-9]\d{0,2}[.,]\d{3}$/.test(figure)
    ? commaIsDecimal
      ? ","
      : "."
    : /[.,](?=\d+$)/.exec(figure)?.[0];
  const parts = mark ? figure.split(mark) : [figure];
  const [whole = "", fraction = ""] = parts.length === 2 ? parts : [figure];
  const value = sign * Number(`${whole.replace(/\D/g, "")}.${fraction}`);
  return figure ? { value, decimals: fraction.length } : undefined;
}

function agrees(shown: string | boolean, value: Json, format: Binding["format"]): boolean {
  if (typeof shown === "boolean") return shown === Boolean(value);
  const expected = format === "length" && Array.isArray(value) ? value.length : value;
  if (typeof expected !== "number") {
    const tidy = (text: string) => text.replace(/\s+/g, " ").trim().toLowerCase();
    return tidy(shown) === tidy(String(expected ?? ""));
  }
  const scaled = format === "cents" ? expected / 100 : format === "percent" ? expected * 100 : expected;
  // A fraction may be shown rounded. Cents may not.
  const number = readNumber(shown);
  const slack = format === "cents" ? 0 : 0.5 / 10 ** (number?.decimals ?? 0);
  return number !== undefined && Math.abs(number.value - scaled) <= slack + 1e-9;
}

/** Works on the redacted snapshot alone. A secret gets no verdict, which would tell a caller if a guess was right. */
export function compareBinding(
  binding: Binding,
  snapshot: Json,
  sanitize: (value: unknown) => Json,
): ParityRow {
  const { selector, path, format } = binding;
  const state = valueAt(snapshot, path);
  if (reachesSecret(snapshot, path)) return { selector, path, status: "redacted" };
  const [element] = visible(selector);
  if (!element) return { selector, path, status: "not_shown" };
  // A field can hold a secret that has not reached the state yet.
  if (element.matches("[type=password]") || path.split(/[^\w-]/).some(namesCredential))
    return { selector, path, status: "redacted" };
  const shown = sanitize(rendered(element)) as string | boolean;
  const status = state !== undefined && agrees(shown, state, format) ? "match" : "mismatch";
  return { selector, path, status, shown, state: state ?? null };
}

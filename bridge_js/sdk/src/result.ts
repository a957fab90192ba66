import { isObject } from "./json.js";

export type Result = Refusal | { ok: true; [key: string]: unknown };

export interface Refusal {
  ok: false;
  error: string;
  code: string;
  [detail: string]: unknown;
}

export function refuse(code: string, error: string, details?: object): Refusal {
  return { ok: false, error, code, ...details };
}

export function asResult(value: unknown): Result {
  if (!isObject(value)) return value === undefined ? { ok: true } : { ok: true, value };
  return value.ok === false ? refuse("REFUSED", "The action was refused.", value) : { ok: true, ...value };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

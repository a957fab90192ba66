export interface Refusal {
  ok: false;
  /** The reason, as a sentence. */
  error: string;
  code: string;
  [detail: string]: unknown;
}

export function refuse(code: string, error: string, details?: object): Refusal {
  return { ok: false, error, code, ...details };
}

export function isRefusal(value: unknown): value is Refusal {
  return (value as Refusal | undefined)?.ok === false;
}

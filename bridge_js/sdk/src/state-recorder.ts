import { type AppLink, type AttachedApp, findHook } from "./hook.js";
import { type Json, type JsonObject, toJson } from "./json.js";
import { Redactor } from "./redaction.js";
import type { Refusal } from "./result.js";
import { changes, TransitionHistory } from "./transition-history.js";
import type { Cause } from "./types.js";

/** Watches the snapshot: logs its transitions, tells the inspector, and hands out redacted views. */
export class StateRecorder {
  readonly history = new TransitionHistory();
  readonly #app: AttachedApp;
  readonly #redactor: Redactor;
  #link: AppLink | undefined;
  #last: Json;
  #masked: { of: Json; value: Json } | undefined;

  constructor(app: AttachedApp) {
    this.#app = app;
    this.#redactor = new Redactor(app.redact ?? []);
    this.#last = toJson(app.snapshot());
    this.#maskedSnapshot();
  }

  attach(): void {
    this.#link?.detach();
    this.#link = findHook()?.attach(this.#app);
  }

  detach(): void {
    this.#link?.detach();
    this.#link = undefined;
  }

  record(cause: Cause, refusal?: Refusal): void {
    this.#link?.transition({ action: cause.action, ...(refusal && { rejected: refusal.error }) });
    const side = (value: Json) => ({ value, hidden: this.#redactor.locate(value) });
    const [before, after] = [this.#last, toJson(this.#app.snapshot())];
    this.#last = after;
    // The input is left out: what a refused call carried never reaches the state, so nothing marks it as secret.
    const entry = {
      ...cause,
      status: refusal ? "rejected" : "accepted",
      ...(refusal && { code: refusal.code ?? null, reason: refusal.error }),
      screen: this.#app.screen?.() ?? null,
      changes: [...changes(side(before), side(after), this.#redactor)],
    };
    if (this.#redactor.secretsChanged) this.#maskedSnapshot();
    this.history.add(this.#redactor.scrub(toJson(entry)) as JsonObject);
  }

  hasUnrecordedChanges(): boolean {
    const side = (value: Json) => ({ value, hidden: undefined });
    return !changes(side(this.#last), side(toJson(this.#app.snapshot())), this.#redactor).next().done;
  }

  snapshot(): Json {
    return this.#redactor.scrub(this.#maskedSnapshot());
  }

  /** Returns a function that redacts any value, given the secrets that the state holds now. */
  sanitizer(): (value: unknown) => Json {
    this.#maskedSnapshot();
    return (value) => this.#redactor.scrub(this.#redactor.mask(toJson(value)));
  }

  #maskedSnapshot(): Json {
    const of = toJson(this.#app.snapshot());
    if (this.#masked?.of !== of) this.#masked = { of, value: this.#redactor.maskSnapshot(of) };
    return this.#masked.value;
  }
}

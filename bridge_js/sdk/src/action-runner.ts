import { type Answer, confirmInBrowser, createConfirmer } from "./confirmer.js";
import { asResult, messageOf, type Refusal, type Result, refuse } from "./result.js";
import { checkInput, objectSchema, type Schema, withDefaultLimits } from "./schema.js";
import type { Action, Cause, Rules, RunContext } from "./types.js";

const UNAPPROVED: Record<Exclude<Answer, "approved">, Refusal> = {
  rejected: refuse("DECLINED", "The person declined."),
  cancelled: refuse("CANCELLED", "The request was cancelled before a person answered."),
  busy: refuse("BUSY", "Another request is already waiting for the person's answer."),
};

export function schemaOf(action: { inputSchema?: Schema }): Schema {
  return action.inputSchema ? withDefaultLimits({ type: "object", ...action.inputSchema }) : objectSchema();
}

export interface RunnerOptions<State, Extra> {
  getState(): State;
  screen(): string | null;
  context(cause: Cause): Extra;
  finished(cause: Cause, action: Action<State, Extra> | undefined, refusal?: Refusal): void;
}

/** Checks, confirms and runs every action, for a click and for a tool alike. */
export class ActionRunner<State, Extra> {
  readonly confirmer = createConfirmer();
  readonly #options: RunnerOptions<State, Extra>;
  readonly #rechecks = new Set<() => void>();

  constructor(options: RunnerOptions<State, Extra>) {
    this.#options = options;
  }

  checkAvailable(name: string, rules: Rules<State>): Refusal | undefined {
    const screen = this.#options.screen();
    if (rules.screens && !rules.screens.includes(screen ?? "")) {
      const error = `${name} cannot be used on the ${screen} screen, only on: ${rules.screens.join(", ")}.`;
      return refuse("WRONG_SCREEN", error, { screen });
    }
    const reason = rules.unavailable?.(this.#options.getState());
    return reason ? refuse("PRECONDITION_FAILED", reason) : undefined;
  }

  /** Withdraws an open question that the new state has made untrue. */
  stateChanged(): void {
    for (const recheck of this.#rechecks) recheck();
  }

  context(cause: Cause, signal: AbortSignal): RunContext<State> & Extra {
    const { getState, context } = this.#options;
    return { getState, signal, source: cause.source, ...context(cause) };
  }

  reject(cause: Cause, refusal: Refusal): Refusal {
    this.#options.finished(cause, undefined, refusal);
    return refusal;
  }

  async run(
    cause: Cause,
    action: Action<State, Extra>,
    input: unknown,
    signal: AbortSignal,
  ): Promise<Result> {
    let result: Result;
    try {
      let refusal = checkInput(schemaOf(action), input) ?? this.#check(cause, action, input);
      if (!refusal && action.confirm) {
        const question = action.confirm(input as never, this.#options.getState());
        // Checked again after the wait, in the same task as the action itself.
        refusal =
          (await this.#confirm(cause, action, input, question, signal)) ??
          this.#checkStillValid(cause, action, input, question);
      }
      const returned = refusal ?? action.run(input as never, this.context(cause, signal));
      // Awaiting only what needs it keeps a plain action, and its log entry, within the gesture's own task.
      result = asResult(returned instanceof Promise ? await returned : returned);
    } catch (error) {
      // A browser tells the agent nothing about a throw, so it gets the message and the console gets the stack.
      if (!signal.aborted) console.error(error);
      result = refuse(signal.aborted ? "CANCELLED" : "FAILED", messageOf(error));
    }
    this.#options.finished(cause, action, result.ok ? undefined : result);
    return result;
  }

  #check(cause: Cause, rules: Rules<State>, input: unknown): Refusal | undefined {
    const refusal = this.checkAvailable(cause.action, rules);
    if (refusal) return refusal;
    const reason = rules.precondition?.(input as never, this.#options.getState());
    return reason ? refuse("PRECONDITION_FAILED", reason) : undefined;
  }

  #checkStillValid(cause: Cause, rules: Rules<State>, input: unknown, question: string): Refusal | undefined {
    const holds =
      !this.#check(cause, rules, input) &&
      rules.confirm?.(input as never, this.#options.getState()) === question;
    return holds ? undefined : refuse("STATE_CHANGED", "The state changed while the person was being asked.");
  }

  async #confirm(cause: Cause, rules: Rules<State>, input: unknown, question: string, signal: AbortSignal) {
    const withdrawal = new AbortController();
    const recheck = () => {
      const refusal = this.#checkStillValid(cause, rules, input, question);
      if (refusal) withdrawal.abort(refusal);
    };
    const inTool = cause.source === "tool";
    this.#rechecks.add(recheck);
    const answer = this.confirmer.hasSubscribers()
      ? await this.confirmer.ask(question, AbortSignal.any([signal, withdrawal.signal]), inTool)
      : confirmInBrowser(question, inTool);
    this.#rechecks.delete(recheck);
    if (withdrawal.signal.aborted) return withdrawal.signal.reason as Refusal;
    if (signal.aborted) return UNAPPROVED.cancelled;
    return answer === "approved" ? undefined : UNAPPROVED[answer];
  }
}

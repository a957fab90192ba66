import { type Refusal, refuse } from "./result.js";

export type Version = string | number;

export interface VersionGuard<Args extends unknown[]> {
  /** Returns the version that the caller read, from its input or from what its token stands for. */
  seen(...args: Args): Version | undefined;
  current(...args: Args): Version | undefined;
  /** Names the tool that reads the data, which a refusal tells the agent to call again. */
  readWith?: string;
}

export const guarded = new WeakSet<object>();

/**
 * Wraps a writing tool's `execute`, or an action's `run`, so that it answers STATE_CHANGED if the data has
 * moved on since the caller read it. The write starts in the same task as the comparison.
 */
export function withVersionGuard<Args extends unknown[], Result>(
  write: (...args: Args) => Result,
  guard: VersionGuard<NoInfer<Args>>,
): (...args: Args) => Result | Refusal {
  const checked = (...args: Args) => {
    const [seen, current] = [guard.seen(...args), guard.current(...args)];
    if (seen !== undefined && seen === current) return write(...args);
    const next = `${guard.readWith ? `Call ${guard.readWith}` : "Read it"} again, and decide on what it says now.`;
    const error = "The data has changed since it was read. Nothing was written.";
    return refuse("STATE_CHANGED", error, { seen, current, next });
  };
  guarded.add(checked);
  return checked;
}

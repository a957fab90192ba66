import { useCallback, useState, useSyncExternalStore } from "react";
import { type Answer, type Confirmer, createConfirmer, type Question } from "../confirmer.js";

/** Returns the question that an app's action is putting to the person, to draw as a dialog. */
export function useQuestion(confirmer: Confirmer): Question | null {
  return useSyncExternalStore(confirmer.subscribe, confirmer.current, () => null);
}

/**
 * Keeps a call pending until a person answers `question`. Pass `ask` the call's signal: cancelling the call
 * then withdraws the question, as unmounting does.
 */
export function useConfirmation(): {
  question: Question | null;
  ask(message: string, call?: { signal: AbortSignal }): Promise<Answer>;
} {
  const [confirmer] = useState(createConfirmer);
  const question = useQuestion(confirmer);
  const ask = useCallback(
    (message: string, call?: { signal: AbortSignal }) =>
      confirmer.ask(message, call?.signal, call !== undefined),
    [confirmer],
  );
  return { question, ask };
}

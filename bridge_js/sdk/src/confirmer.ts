import { findHook } from "./hook.js";

/** A withdrawn question is `cancelled`. One that was never put, because another is open, is `busy`. */
export type Answer = "approved" | "rejected" | "cancelled" | "busy";

export interface Question {
  message: string;
  approve(): void;
  reject(): void;
}

/** Holds the question that is before a person, in the shape that `useSyncExternalStore` takes. */
export interface Confirmer {
  current(): Question | null;
  subscribe(listener: () => void): () => void;
}

export interface ConfirmerControl extends Confirmer {
  /** `inTool` has an attached inspector show the call as waiting. */
  ask(message: string, signal: AbortSignal | undefined, inTool: boolean): Promise<Answer>;
  hasSubscribers(): boolean;
}

export function createConfirmer(): ConfirmerControl {
  const listeners = new Set<() => void>();
  let open: { question: Question; cancel(): void } | null = null;

  function show(next: typeof open): void {
    open = next;
    for (const listener of listeners) listener();
  }

  return {
    current: () => open?.question ?? null,
    hasSubscribers: () => listeners.size > 0,

    subscribe(listener) {
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
        // With the dialog gone, nobody could answer. React subscribes again at once when it only re-runs effects.
        queueMicrotask(() => listeners.size || open?.cancel());
      };
    },

    async ask(message, signal, inTool) {
      if (signal?.aborted || !listeners.size) return "cancelled";
      if (open) return "busy";
      const resume = inTool ? findHook()?.waitForPerson(message) : undefined;
      const answered = new Promise<Answer>((resolve) => {
        const settle = (answer: Answer) => () => {
          if (open?.question !== question) return;
          signal?.removeEventListener("abort", cancel);
          show(null);
          resolve(answer);
        };
        const question = { message, approve: settle("approved"), reject: settle("rejected") };
        const cancel = settle("cancelled");
        signal?.addEventListener("abort", cancel);
        show({ question, cancel });
      });
      return answered.finally(resume);
    },
  };
}

export function confirmInBrowser(message: string, inTool: boolean): Answer {
  const resume = inTool ? findHook()?.waitForPerson(message) : undefined;
  const approved = window.confirm(message);
  resume?.();
  return approved ? "approved" : "rejected";
}

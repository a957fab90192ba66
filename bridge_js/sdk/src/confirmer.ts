import { findHook } from "./hook.js";

/** `cancelled`: the question was withdrawn. `busy`: it was never put, because another one is open. */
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

export interface Asker extends Confirmer {
  ask(message: string, signal?: AbortSignal): Promise<Answer>;
  isWatched(): boolean;
}

export function createConfirmer(): Asker {
  const listeners = new Set<() => void>();
  let open: { question: Question; cancel(): void } | null = null;

  function show(next: typeof open): void {
    open = next;
    for (const listener of listeners) listener();
  }

  return {
    current: () => open?.question ?? null,
    isWatched: () => listeners.size > 0,

    subscribe(listener) {
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
        // With the dialog gone, nobody could answer. React subscribes again at once when it only re-runs effects.
        queueMicrotask(() => listeners.size || open?.cancel());
      };
    },

    async ask(message, signal) {
      if (signal?.aborted || !listeners.size) return "cancelled";
      if (open) return "busy";
      return new Promise((resolve) => {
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
    },
  };
}

/** Ask from inside a tool, so that an attached inspector shows the call as waiting. */
export async function whileWaiting(reason: string, ask: () => Promise<Answer>): Promise<Answer> {
  const resume = findHook()?.waitForPerson(reason);
  try {
    return await ask();
  } finally {
    resume?.();
  }
}

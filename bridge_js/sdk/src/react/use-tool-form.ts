import { type SyntheticEvent, useRef } from "react";

declare module "react" {
  interface FormHTMLAttributes<T> {
    toolname?: string;
    tooltitle?: string;
    tooldescription?: string;
    /** Write `toolautosubmit=""`: React drops an unknown attribute whose value is `true`. */
    toolautosubmit?: "";
  }
  interface HTMLAttributes<T> {
    toolparamdescription?: string;
  }
}

interface AgentSubmitEvent extends Event {
  agentInvoked?: boolean;
  respondWith?(answer: Promise<unknown>): void;
}

/** Returns props for a `<form toolname>`, so that what its React form action returns answers the agent. */
export function useToolForm(action: (data: FormData) => unknown): {
  onSubmit(event: SyntheticEvent): void;
  action(data: FormData): Promise<void>;
} {
  const submission = useRef<AgentSubmitEvent>(null);
  return {
    onSubmit(event) {
      submission.current = event.nativeEvent;
    },
    // React calls this while the submit event is still being dispatched, the only time when it can be answered.
    async action(data) {
      const event = submission.current;
      submission.current = null;
      const answer = (async () => action(data))();
      if (event?.agentInvoked) event.respondWith?.(answer);
      await answer;
    },
  };
}

import { exposeApp, withVersionGuard } from "@webmcp-inspector/sdk";

export interface Reading {
  amount: number;
  version: number;
}

export interface State {
  expense: Reading & { id: number; status: "pending" | "approved" };
  /** What the agent last saw, or the reading that it approved on. */
  review: Reading | null;
  guard: boolean;
}

export let state: State = {
  expense: { id: 481, amount: 2399, version: 7, status: "pending" },
  review: null,
  guard: new URLSearchParams(location.search).has("guard"),
};

const readings = new Map<string, Reading>();
const listeners: (() => void)[] = [];

export function subscribe(listener: () => void): void {
  listeners.push(listener);
}

function update(change: Partial<State>): void {
  state = { ...state, ...change };
  for (const listener of listeners) listener();
}

const settled = () => state.expense.status !== "pending" && "The expense is approved. Reopen it first.";

type Approval = { token: string };

/** The race: it approves whatever the amount is now, on a review of what the amount was. */
function approve({ token }: Approval) {
  update({ expense: { ...state.expense, status: "approved" }, review: readings.get(token) });
  return { ...state.expense, next: "Nothing more is needed. reopen_expense takes the approval back." };
}

/** The repair. */
const approveIfUnchanged = withVersionGuard(approve, {
  seen: ({ token }) => readings.get(token)?.version,
  current: () => state.expense.version,
  readWith: "inspect_expense",
});

export const app = exposeApp<State>({
  name: "Tally expenses",
  description: "Review and approve an expense that a person may be editing.",
  mode: "developer",
  getState: () => state,
  actions: {
    inspect_expense: {
      description: "Read an expense, and get the review token that approving it needs.",
      inputSchema: {
        properties: { id: { type: "integer", description: "The expense's number." } },
        required: ["id"],
      },
      reads: ["expense"],
      precondition: ({ id }: { id: number }) =>
        id !== state.expense.id && `There is no expense ${id}. The only one is ${state.expense.id}.`,
      run() {
        const { amount, version, status } = state.expense;
        const token = `review-${crypto.randomUUID().slice(0, 13)}`;
        if (status !== "pending")
          return { ...state.expense, next: "It is approved. reopen_expense reopens it." };
        readings.set(token, { amount, version });
        update({ review: { amount, version } });
        return {
          ...state.expense,
          token,
          next: "If it is in order, call approve_reviewed_expense with the token.",
        };
      },
    },
    approve_reviewed_expense: {
      description: "Approve the expense that a review token from inspect_expense stands for.",
      inputSchema: {
        properties: { token: { type: "string", description: "From inspect_expense." } },
        required: ["token"],
      },
      annotations: { consequentialHint: true },
      reads: ["expense.amount", "expense.version"],
      writes: ["expense.status"],
      hideWhenUnavailable: true,
      unavailable: () => settled() || (!state.review && "Call inspect_expense first."),
      precondition: ({ token }: Approval) =>
        !readings.has(token) && "That is not a review token. Call inspect_expense for one.",
      run: (approval: Approval) => (state.guard ? approveIfUnchanged : approve)(approval),
    },
    edit_amount: {
      description: "Change the amount of the pending expense.",
      inputSchema: {
        properties: { amount: { type: "number", description: "In dollars." } },
        required: ["amount"],
      },
      writes: ["expense.amount", "expense.version"],
      hideWhenUnavailable: true,
      unavailable: settled,
      run({ amount }: { amount: number }) {
        const { expense } = state;
        if (amount !== expense.amount)
          update({ expense: { ...expense, amount, version: expense.version + 1 } });
        return { ...state.expense, next: "Call inspect_expense before approving." };
      },
    },
    reopen_expense: {
      description: "Take back the approval, so that the expense is pending again.",
      writes: ["expense.status", "expense.version"],
      hideWhenUnavailable: true,
      unavailable: () => !settled() && "The expense is pending already.",
      run() {
        readings.clear();
        update({
          expense: { ...state.expense, status: "pending", version: state.expense.version + 1 },
          review: null,
        });
        return { ...state.expense, next: "Call inspect_expense to review it again." };
      },
    },
  },
});

/** Kept in the address, so that a reload keeps it too. */
export function setGuard(guard: boolean): void {
  history.replaceState(null, "", guard ? "?guard" : location.pathname);
  update({ guard });
  app.changed("set_guard");
}

import "../../common/src/common.css";
import "./styles.css";
import { app, setGuard, state, subscribe } from "./ledger";

interface ToolList extends EventTarget {
  getTools?(): Promise<{ name: string }[]>;
}

const element = <E extends HTMLElement>(id: string) => document.getElementById(id) as E;
const amountField = element<HTMLInputElement>("amount");
const guardSwitch = element<HTMLInputElement>("guard");
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" }).format;
let shownAmount: number | undefined;

function reviewText(): [text: string, tone: string] {
  const { expense, review } = state;
  if (!review) return ["Not reviewed yet.", ""];
  const seen = `${dollars(review.amount)} at version ${review.version}`;
  if (review.version === expense.version) return [`Reviewed ${seen}.`, "good"];
  return expense.status === "approved"
    ? [`Approved at ${dollars(expense.amount)}, but the agent reviewed ${seen}.`, "bad"]
    : [`Reviewed ${seen}. The expense has changed since.`, "warn"];
}

function render(): void {
  const { amount, version, status } = state.expense;
  element("total").textContent = dollars(amount);
  element("version").textContent = String(version);
  element("status").textContent = element("status").className = status;
  [element("review").textContent, element("review").className] = reviewText();
  element("reopen").hidden = status === "pending";
  amountField.disabled = element<HTMLButtonElement>("save").disabled = status !== "pending";
  guardSwitch.checked = state.guard;
  // What a person is typing is left alone until the amount itself changes.
  if (amount !== shownAmount) amountField.value = String(amount);
  shownAmount = amount;
}

async function listTools(context: ToolList | undefined): Promise<void> {
  const tools = (await context?.getTools?.()) ?? [];
  const names = tools.map((tool) => tool.name).filter((name) => !name.startsWith("app_"));
  const items = (context ? names.sort() : ["This browser has no WebMCP."]).map((name) =>
    Object.assign(document.createElement("li"), { textContent: name }),
  );
  element("tools").replaceChildren(...items);
}

element("edit").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = amountField.value.replace(/[$,\s]/g, "");
  const amount = typed ? Number(typed) : Number.NaN;
  const result = Number.isFinite(amount) ? await app.perform("edit_amount", { amount }) : undefined;
  element("problem").textContent = result?.ok ? "" : (result?.error ?? "Type a number, such as 2399.50.");
});
element("reopen").addEventListener("click", () => app.perform("reopen_expense"));
guardSwitch.addEventListener("change", () => setGuard(guardSwitch.checked));

const context = (document as { modelContext?: ToolList }).modelContext;
context?.addEventListener("toolchange", () => listTools(context));
listTools(context);
subscribe(render);
render();

import { useToolForm } from "@webmcp-inspector/sdk/react";
import { useState } from "react";
import { CATEGORIES, ORDERS } from "./data";

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

function matching({ minimum, category }: { minimum: number; category: string }) {
  const orders = ORDERS.filter(
    (order) => order.amount >= minimum && ["all", order.category].includes(category),
  );
  return { count: orders.length, total: orders.reduce((sum, { amount }) => sum + amount, 0), orders };
}

/** React empties a form after its action, but a filter should go on showing what it is set to. */
function keepValues(form: HTMLFormElement | null): void {
  if (form) form.onreset = (event) => event.preventDefault();
}

export function Ledger() {
  const [filter, setFilter] = useState({ minimum: 0, category: "all" });
  const form = useToolForm((data) => {
    const chosen = { minimum: Number(data.get("minimum_amount")), category: String(data.get("category")) };
    setFilter(chosen);
    return matching(chosen);
  });
  const { count, total, orders } = matching(filter);
  return (
    <section aria-labelledby="ledger-title">
      <h2 id="ledger-title">Order ledger</h2>
      <form
        {...form}
        ref={keepValues}
        aria-label="Filter"
        toolname="filter-orders"
        tooldescription="Filter the order ledger by amount and category, and get the orders that match."
        toolautosubmit=""
      >
        <label>
          Minimum amount
          <input
            id="minimum-amount"
            name="minimum_amount"
            type="number"
            min={0}
            step="any"
            defaultValue={0}
            toolparamdescription="The lowest amount to show, in dollars."
          />
        </label>
        <label>
          Category
          <select id="category" name="category" toolparamdescription="The category to show, or all.">
            {["all", ...CATEGORIES].map((category) => (
              <option key={category}>{category}</option>
            ))}
          </select>
        </label>
        <button id="filter" type="submit">
          Filter
        </button>
      </form>
      <table aria-label="Orders">
        <thead>
          <tr>
            <th>Order</th>
            <th>Supplier</th>
            <th>Category</th>
            <th>Amount</th>
          </tr>
        </thead>
        <tbody>
          {orders.map(({ id, supplier, category, amount }) => (
            <tr key={id} id={id}>
              <td>{id}</td>
              <td>{supplier}</td>
              <td>
                <span className={`tag ${category}`}>{category}</span>
              </td>
              <td>{dollars.format(amount)}</td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <td id="order-count" colSpan={3}>{`${count} of ${ORDERS.length} orders`}</td>
            <td id="total">{dollars.format(total)}</td>
          </tr>
        </tfoot>
      </table>
    </section>
  );
}

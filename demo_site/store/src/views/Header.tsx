import { useMemo, useState } from "react";
import { useDispatch } from "react-redux";
import { SHOPPING } from "../actions";
import { money } from "../catalogue";
import { BUGS, type Bug, selectCount, selectTotal, shop } from "../state";
import { useShop } from "../store";
import { AgentViewButton } from "./agent/AgentView";
import { BreezeButton } from "./Breeze";
import { ActionButton, ActionForm } from "./controls";

export function BugSwitches() {
  const bugs = useShop((state) => state.bugs);
  const dispatch = useDispatch();
  return (
    <aside className="bugs" aria-label="Planted bugs">
      <span>Demo shop. Plant a bug:</span>
      {(Object.keys(BUGS) as Bug[]).map((bug) => (
        <label key={bug}>
          <input
            id={`bug-${bug}`}
            type="checkbox"
            checked={bugs[bug]}
            onChange={({ target }) => dispatch(shop.bugSwitched({ bug, on: target.checked }))}
          />
          {BUGS[bug]}
        </label>
      ))}
      <AgentViewButton />
    </aside>
  );
}

function Total() {
  const total = useShop(selectTotal);
  const stale = useShop((state) => state.bugs["stale-total"]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the planted bug leaves the total out of the dependencies
  const text = useMemo(() => money(total), [stale ? null : total]);
  return <b id="total">{text}</b>;
}

function SearchBox({ query }: { query: string }) {
  const [draft, setDraft] = useState({ of: query, text: query });
  if (draft.of !== query) setDraft({ of: query, text: query });
  return (
    <ActionForm aria-label="Search" className="search" action="search_products" input={{ query: draft.text }}>
      <input
        id="query"
        type="search"
        aria-label="Search products"
        placeholder="Find a lamp…"
        maxLength={80}
        value={draft.text}
        onChange={({ target }) => setDraft({ of: query, text: target.value })}
      />
      <button id="search" type="submit">
        Search
      </button>
    </ActionForm>
  );
}

export function Header() {
  const screen = useShop((state) => state.screen);
  const query = useShop((state) => state.search.query);
  const count = useShop(selectCount);
  const checkingOut = screen === "address" || screen === "review";
  return (
    <header>
      <ActionButton id="home" className="brand" disabled={checkingOut} action="continue_shopping">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d="M2 14a10 10 0 0 1 20 0z" fill="#c8643c" />
          <circle cx="12" cy="18.5" r="3" fill="#e9b44c" />
        </svg>
        Halden
      </ActionButton>
      {SHOPPING.includes(screen) && <SearchBox query={query} />}
      <BreezeButton />
      <ActionButton id="cart" className="cart" disabled={screen === "confirmation"} action="view_cart">
        Cart <span id="count">{count}</span> <Total />
      </ActionButton>
    </header>
  );
}

import { shallowEqual, useDispatch } from "react-redux";
import { CATEGORIES, type Filters, money, type Product, SORT_ORDERS, type SortOrder } from "../catalogue";
import { selectProducts, shop } from "../state";
import { useShop } from "../store";
import { Art } from "./Art";
import { ActionButton } from "./controls";
import { usePerform } from "./Notices";

const PRICE_LIMITS = [40, 60, 120];

function Toolbar() {
  const perform = usePerform();
  const dispatch = useDispatch();
  const { sort, ...filters } = useShop((state) => state.search);
  const refine = (change: Partial<Filters>) => {
    const given = Object.entries({ ...filters, ...change }).filter(([, value]) => value !== null);
    perform("search_products", Object.fromEntries(given));
  };
  const limits = [...new Set([...PRICE_LIMITS, filters.max_price ?? 60])].sort((a, b) => a - b);
  return (
    <nav className="toolbar" aria-label="Filters">
      {[null, ...CATEGORIES].map((category) => (
        <button
          key={category}
          id={`category-${category ?? "all"}`}
          type="button"
          className="chip"
          aria-pressed={filters.category === category}
          onClick={() => refine({ category })}
        >
          {category ?? "all"}
        </button>
      ))}
      <select
        id="max-price"
        aria-label="Highest price"
        value={filters.max_price ?? ""}
        onChange={({ target }) => refine({ max_price: target.value ? Number(target.value) : null })}
      >
        <option value="">Any price</option>
        {limits.map((limit) => (
          <option key={limit} value={limit}>{`Up to $${limit}`}</option>
        ))}
      </select>
      <select
        id="sort"
        aria-label="Sort"
        value={sort}
        onChange={({ target }) => dispatch(shop.sorted(target.value as SortOrder))}
      >
        {Object.entries(SORT_ORDERS).map(([order, label]) => (
          <option key={order} value={order}>
            {label}
          </option>
        ))}
      </select>
    </nav>
  );
}

function Card({ product }: { product: Product }) {
  const { id, name, price, stock } = product;
  return (
    <li id={`product-${id}`}>
      <ActionButton id={`view-${id}`} className="card" action="view_product" input={{ id }}>
        <Art product={product} />
        {name}
      </ActionButton>
      <span className="price">{money(price)}</span>
      <ActionButton id={`add-${id}`} className="add" disabled={!stock} action="add_to_cart" input={{ id }}>
        {stock ? "Add" : "Sold out"}
      </ActionButton>
    </li>
  );
}

export function Catalogue() {
  const products = useShop(selectProducts, shallowEqual);
  const searching = useShop((state) => state.screen === "results");
  const query = useShop((state) => state.search.query);
  return (
    <>
      {searching ? (
        <h1>
          <span id="result-count">{products.length}</span>
          {` ${products.length === 1 ? "piece" : "pieces"}${query && ` for “${query}”`}`}
        </h1>
      ) : (
        <div className="hero">
          <h1>Good light for long evenings.</h1>
          <p>Lamps, furniture and small things, made to be kept.</p>
        </div>
      )}
      <Toolbar />
      <ul className="products" aria-label="Products">
        {products.map((product) => (
          <Card key={product.id} product={product} />
        ))}
      </ul>
      {!products.length && <p className="empty">Nothing matches. Try fewer words, or loosen a filter.</p>}
    </>
  );
}

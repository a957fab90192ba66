import { useDispatch } from "react-redux";
import { findProduct, money, type Product } from "../catalogue";
import { type CartItem, selectTotal, shop } from "../state";
import { useShop } from "../store";
import { Art } from "./Art";
import { KeepShopping } from "./KeepShopping";
import { usePerform } from "./Notices";

function Stepper({ item: { id, name, quantity } }: { item: CartItem }) {
  const perform = usePerform();
  const step = (by: number) => () => perform("set_quantity", { id, quantity: quantity + by });
  return (
    <div className="controls">
      <span className="stepper">
        <button
          id={`less-${id}`}
          type="button"
          aria-label={`One less ${name}`}
          disabled={quantity === 1}
          onClick={step(-1)}
        >
          −
        </button>
        <span id={`quantity-${id}`}>{quantity}</span>
        <button id={`more-${id}`} type="button" aria-label={`One more ${name}`} onClick={step(1)}>
          +
        </button>
      </span>
      <button
        id={`remove-${id}`}
        type="button"
        className="link"
        onClick={() => perform("remove_from_cart", { id })}
      >
        Remove
      </button>
    </div>
  );
}

export function Lines({ editable = false }: { editable?: boolean }) {
  const items = useShop((state) => state.cart.items);
  return (
    <ul className={editable ? "lines" : "lines compact"} aria-label="Cart items">
      {items.map((item) => (
        <li key={item.id} id={`line-${item.id}`}>
          <Art product={findProduct(item.id) as Product} />
          <div>
            <h3>{item.name}</h3>
            {editable ? (
              <Stepper item={item} />
            ) : (
              <small>
                Quantity <span id={`quantity-${item.id}`}>{item.quantity}</span>
              </small>
            )}
          </div>
          <span id={`amount-${item.id}`}>{money(item.price * item.quantity)}</span>
        </li>
      ))}
    </ul>
  );
}

export function Totals() {
  const total = useShop(selectTotal);
  return (
    <dl className="totals">
      <dt>Delivery</dt>
      <dd>Free</dd>
      <dt>Total</dt>
      <dd id="order-total">{money(total)}</dd>
    </dl>
  );
}

export function Cart() {
  const perform = usePerform();
  const dispatch = useDispatch();
  const empty = useShop((state) => !state.cart.items.length);
  const email = useShop((state) => state.checkout.email);
  return (
    <div className="columns">
      <section aria-label="Cart">
        <h1>Your cart</h1>
        {empty ? <p className="empty">Nothing here yet.</p> : <Lines editable />}
        <KeepShopping />
      </section>
      {!empty && (
        <form
          className="panel"
          aria-label="Summary"
          onSubmit={(event) => {
            event.preventDefault();
            perform("begin_checkout", { email });
          }}
        >
          <h2>Summary</h2>
          <Totals />
          <label>
            Email for the receipt
            <input
              id="email"
              type="email"
              required
              maxLength={120}
              value={email}
              onChange={({ target }) => dispatch(shop.emailTyped(target.value))}
            />
          </label>
          <button id="continue" type="submit" className="primary">
            Continue to delivery
          </button>
        </form>
      )}
    </div>
  );
}

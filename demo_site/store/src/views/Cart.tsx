import { useDispatch } from "react-redux";
import { findProduct, money, type Product } from "../catalogue";
import { type CartItem, selectTotal, shop } from "../state";
import { useShop } from "../store";
import { Art } from "./Art";
import { ActionButton, ActionForm, KeepShopping } from "./controls";

function Stepper({ item: { id, name, quantity } }: { item: CartItem }) {
  const step = (by: number) => ({ action: "set_quantity", input: { id, quantity: quantity + by } });
  return (
    <div className="controls">
      <span className="stepper">
        <ActionButton
          id={`less-${id}`}
          aria-label={`One less ${name}`}
          disabled={quantity === 1}
          {...step(-1)}
        >
          −
        </ActionButton>
        <span id={`quantity-${id}`}>{quantity}</span>
        <ActionButton id={`more-${id}`} aria-label={`One more ${name}`} {...step(1)}>
          +
        </ActionButton>
      </span>
      <ActionButton id={`remove-${id}`} className="link" action="remove_from_cart" input={{ id }}>
        Remove
      </ActionButton>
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
        <ActionForm className="panel" aria-label="Summary" action="begin_checkout" input={{ email }}>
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
        </ActionForm>
      )}
    </div>
  );
}

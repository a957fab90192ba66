import type { ReactNode } from "react";
import { useDispatch } from "react-redux";
import { money } from "../catalogue";
import { type Address, shop } from "../state";
import { useShop } from "../store";
import { Lines, Totals } from "./Cart";
import { ActionButton, ActionForm, KeepShopping } from "./controls";

const FIELDS: { key: keyof Address; label: string; autoComplete: string; maxLength: number }[] = [
  { key: "name", label: "Full name", autoComplete: "name", maxLength: 80 },
  { key: "street", label: "Street and number", autoComplete: "street-address", maxLength: 120 },
  { key: "city", label: "City", autoComplete: "address-level2", maxLength: 80 },
  { key: "postcode", label: "Postcode", autoComplete: "postal-code", maxLength: 12 },
];

function Step({ number, title, children }: { number: number; title: string; children: ReactNode }) {
  return (
    <div className="columns">
      <section aria-label="Checkout">
        <p className="eyebrow">{`Checkout · step ${number} of 3`}</p>
        <h1>{title}</h1>
        {children}
      </section>
      <aside className="panel" aria-label="Summary">
        <h2>Summary</h2>
        <Lines />
        <Totals />
      </aside>
    </div>
  );
}

function BackToCart() {
  return (
    <ActionButton id="back-to-cart" className="link" action="view_cart">
      Back to cart
    </ActionButton>
  );
}

export function AddressStep() {
  const dispatch = useDispatch();
  const address = useShop((state) => state.checkout.address);
  return (
    <Step number={2} title="Where should it go?">
      <ActionForm className="address" aria-label="Address" action="set_address" input={address}>
        {FIELDS.map(({ key, label, ...attributes }) => (
          <label key={key}>
            {label}
            <input
              id={key}
              required
              {...attributes}
              value={address[key]}
              onChange={({ target }) => dispatch(shop.addressTyped({ [key]: target.value }))}
            />
          </label>
        ))}
        <div>
          <button id="review" type="submit" className="primary">
            Review order
          </button>
          <BackToCart />
        </div>
      </ActionForm>
    </Step>
  );
}

export function Review() {
  const { email, address } = useShop((state) => state.checkout);
  return (
    <Step number={3} title="Review your order">
      <dl className="details">
        <dt>Receipt to</dt>
        <dd id="review-email">{email}</dd>
        <dt>Deliver to</dt>
        <dd>
          {FIELDS.map(({ key }) => (
            <div key={key} id={`review-${key}`}>
              {address[key]}
            </div>
          ))}
        </dd>
        <dt>Payment</dt>
        <dd>Simulated. Nothing is charged.</dd>
      </dl>
      <ActionButton id="place-order" className="primary" action="place_order">
        Place order
      </ActionButton>
      <BackToCart />
    </Step>
  );
}

export function Confirmation() {
  const order = useShop((state) => state.orders.at(-1));
  if (!order) return null;
  return (
    <section className="thanks" aria-label="Confirmation">
      <svg viewBox="0 0 64 64" aria-hidden="true">
        <circle cx="32" cy="32" r="32" fill="#2f5d50" />
        <path d="M20 33l8 8 16-17" fill="none" stroke="#fff" strokeWidth="4" strokeLinecap="round" />
      </svg>
      <h1>Thank you. It’s on its way.</h1>
      <p>
        Order <b id="order-id">{order.id}</b> came to <b id="paid">{money(order.total)}</b>.
      </p>
      <KeepShopping className="primary" />
    </section>
  );
}

import type { ReduxAction } from "@webmcp-inspector/sdk/redux";
import { CATEGORIES, type Filters, findProduct, money, type Product } from "./catalogue";
import {
  type Address,
  type Screen,
  type State,
  selectCount,
  selectItem,
  selectProducts,
  selectTotal,
  shop,
} from "./state";

interface Line {
  id: string;
  quantity: number;
}

export const SHOPPING: Screen[] = ["home", "results", "product", "cart"];
const MAX_QUANTITY = 10;

const ID = {
  type: "string",
  minLength: 1,
  maxLength: 40,
  description: "A product's id, from search_products.",
};
const QUANTITY = { type: "integer", minimum: 1, maximum: MAX_QUANTITY, description: "How many." };
const text = (description: string, maxLength: number) => ({
  type: "string",
  pattern: "\\S",
  maxLength,
  description,
});

export const summarizeCart = (state: State) => ({
  items: state.cart.items,
  count: selectCount(state),
  total: selectTotal(state),
});

const cartIsEmpty = (state: State) => !state.cart.items.length && "The cart is empty.";
const notInCart = ({ id }: Line, state: State) => !selectItem(state, id) && `The cart holds no "${id}".`;
const unknown = (id: string) =>
  !findProduct(id) && `There is no product "${id}". Find ids with search_products.`;

function cannotSupply(id: string, wanted: number): string | false {
  const product = findProduct(id);
  if (!product) return unknown(id);
  if (!product.stock) return `${product.name} is out of stock.`;
  const most = Math.min(product.stock, MAX_QUANTITY);
  return wanted > most && `One order can hold at most ${most} of ${product.name}.`;
}

export const actions: Record<string, ReduxAction<State>> = {
  search_products: {
    description: "Search and filter the catalogue, and show the results. Prices in the answer are in cents.",
    inputSchema: {
      properties: {
        query: { type: "string", maxLength: 80, description: "Words to look for, such as lamp." },
        category: { type: "string", enum: CATEGORIES, description: "Only this category." },
        max_price: {
          type: "number",
          minimum: 0,
          maximum: 10_000,
          description: "The highest price, in dollars.",
        },
      },
    },
    screens: SHOPPING,
    to: "results",
    hideWhenUnavailable: true,
    run(filters: Partial<Filters>, { dispatch, getState }) {
      dispatch(shop.searched(filters));
      const found = selectProducts(getState());
      const products = found.map(({ id, name, price, stock }) => ({ id, name, price, stock }));
      return { count: products.length, products };
    },
  },
  view_product: {
    description: "Open a product's page, and get its description, stock and delivery time.",
    inputSchema: { properties: { id: ID }, required: ["id"] },
    screens: ["home", "results", "product"],
    to: "product",
    precondition: ({ id }: { id: string }) => unknown(id),
    run({ id }: { id: string }, { dispatch }) {
      dispatch(shop.productOpened(id));
      const { art, color, ...product } = findProduct(id) as Product;
      return { product };
    },
  },
  add_to_cart: {
    description: "Add a product to the cart, and show the cart.",
    inputSchema: { properties: { id: ID, quantity: { ...QUANTITY, default: 1 } }, required: ["id"] },
    screens: SHOPPING,
    to: "cart",
    precondition: ({ id, quantity = 1 }: Line, state) =>
      cannotSupply(id, quantity + (selectItem(state, id)?.quantity ?? 0)),
    run({ id, quantity = 1 }: Line, { dispatch, getState }) {
      const added = shop.itemAdded({ product: findProduct(id) as Product, quantity });
      // The planted bug: the action is made and never dispatched.
      if (!getState().bugs["silent-add"]) dispatch(added);
      return { added: { id, quantity } };
    },
  },
  set_quantity: {
    description: "Change how many of a product the cart holds.",
    inputSchema: { properties: { id: ID, quantity: QUANTITY }, required: ["id", "quantity"] },
    screens: ["cart"],
    unavailable: cartIsEmpty,
    precondition: (line: Line, state) => notInCart(line, state) || cannotSupply(line.id, line.quantity),
    run(line: Line, { dispatch, getState }) {
      dispatch(shop.quantitySet(line));
      return { cart: summarizeCart(getState()) };
    },
  },
  remove_from_cart: {
    description: "Take a product out of the cart.",
    inputSchema: { properties: { id: ID }, required: ["id"] },
    screens: ["cart"],
    unavailable: cartIsEmpty,
    precondition: notInCart,
    run({ id }: Line, { dispatch, getState }) {
      dispatch(shop.itemRemoved(id));
      return { cart: summarizeCart(getState()) };
    },
  },
  get_cart: {
    description: "Read the cart's items, their count and the total in cents, without leaving the screen.",
    annotations: { readOnlyHint: true },
    run: (_, { getState }) => ({ cart: summarizeCart(getState()) }),
  },
  view_cart: {
    description: "Show the cart. This is also the way back out of the checkout.",
    screens: [...SHOPPING, "address", "review"],
    to: "cart",
    run: (_, { dispatch }) => void dispatch(shop.cartOpened()),
  },
  continue_shopping: {
    description: "Go to the home screen, with the whole catalogue. The cart is kept.",
    screens: [...SHOPPING, "confirmation"],
    to: "home",
    run: (_, { dispatch }) => void dispatch(shop.homeOpened()),
  },
  begin_checkout: {
    description: "Start the checkout with the customer's email address.",
    inputSchema: {
      properties: {
        email: { type: "string", format: "email", maxLength: 120, description: "Where the receipt goes." },
      },
      required: ["email"],
    },
    screens: ["cart"],
    to: "address",
    unavailable: cartIsEmpty,
    run: ({ email }: { email: string }, { dispatch }) => void dispatch(shop.checkoutBegun(email)),
  },
  set_address: {
    description: "Set the delivery address, and show the order for review.",
    inputSchema: {
      properties: {
        name: text("Who receives the parcel.", 80),
        street: text("Street and number.", 120),
        city: text("Town or city.", 80),
        postcode: text("Postal code.", 12),
      },
      required: ["name", "street", "city", "postcode"],
    },
    // Not on the review screen: the address cannot change under a person who is being asked to confirm.
    screens: ["address"],
    to: "review",
    run: (address: Address, { dispatch }) => void dispatch(shop.addressSet(address)),
  },
  place_order: {
    description: "Place the reviewed order. It is simulated: nothing is charged.",
    screens: ["review"],
    to: "confirmation",
    owns: [shop.orderPlaced.type],
    unavailable: cartIsEmpty,
    confirm(_, state) {
      const items = state.cart.items.map(({ quantity, name }) => `${quantity} × ${name}`).join(", ");
      return `Order ${items} for ${money(selectTotal(state))}?`;
    },
    run(_, { dispatch, getState }) {
      dispatch(shop.orderPlaced());
      return { order: getState().orders.at(-1) };
    },
  },
};

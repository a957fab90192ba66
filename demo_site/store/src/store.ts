import { configureStore } from "@reduxjs/toolkit";
import type { AppMap, Binding } from "@webmcp-inspector/sdk";
import { exposeStore } from "@webmcp-inspector/sdk/redux";
import { useSelector } from "react-redux";
import { actions, summarizeCart } from "./actions";
import { SORT_ORDERS } from "./catalogue";
import { consultationActions } from "./consultation/actions";
import { findThread, summarizeConsultation } from "./consultation/state";
import { reducer, type State, selectProducts, shop } from "./state";

const map: AppMap = {
  screens: [
    { id: "home", title: "Home", description: "The whole catalogue." },
    { id: "results", title: "Results", description: "The products that match a search." },
    { id: "product", title: "Product", description: "One product, with its stock and delivery time." },
    { id: "cart", title: "Cart", description: "Quantities, the total and the customer's email." },
    { id: "address", title: "Address", description: "Where to deliver." },
    { id: "review", title: "Review", description: "The order, before it is placed." },
    { id: "confirmation", title: "Confirmation", description: "The order's number." },
  ],
  workflows: [
    {
      name: "Buy a product",
      description: "From a search to an order, which a person confirms.",
      steps: [
        "search_products",
        "view_product",
        "add_to_cart",
        "begin_checkout",
        "set_address",
        "place_order",
      ],
    },
    {
      name: "Change the cart",
      description: "Correct a quantity, or take something out.",
      steps: ["view_cart", "set_quantity", "remove_from_cart"],
    },
    {
      name: "Consult the shop",
      description: "Ask the shop's own agent, in a thread that the customer can join in Breeze.",
      steps: ["request_consultation", "get_consultation_status", "continue_consultation"],
    },
  ],
  forbidden: ["Making up an email or an address: ask the customer."],
};

function bindings({ screen, cart, checkout, consultation }: State): Binding[] {
  const all: Binding[] = [
    { selector: "#total", path: "cart.total", format: "cents" },
    { selector: "#count", path: "cart.count" },
  ];
  if (screen === "results") all.push({ selector: "#result-count", path: "search.results", format: "length" });
  if (["cart", "address", "review"].includes(screen) && cart.items.length) {
    all.push({ selector: "#order-total", path: "cart.total", format: "cents" });
    for (const [index, { id }] of cart.items.entries())
      all.push({ selector: `#quantity-${id}`, path: `cart.items[${index}].quantity` });
  }
  if (screen === "cart" && cart.items.length) all.push({ selector: "#email", path: "checkout.email" });
  if (screen === "review") all.push({ selector: "#review-email", path: "checkout.email" });
  if (screen === "address" || screen === "review") {
    const prefix = screen === "review" ? "#review-" : "#";
    for (const key of Object.keys(checkout.address))
      all.push({ selector: prefix + key, path: `checkout.address.${key}` });
  }
  if (consultation.open && findThread(consultation, consultation.thread_id)) {
    all.push({ selector: "#breeze-status", path: "consultation.status" });
    all.push({ selector: "#breeze-last", path: "consultation.last_message" });
  }
  return all;
}

const production = ["off", "production"].includes(new URLSearchParams(location.search).get("mode") ?? "");

export const app = exposeStore<State>({
  name: "Halden",
  description:
    "A shop for lamps, furniture and decor. Find products, fill a cart and place a simulated order.",
  mode: production ? "off" : "developer",
  actions: { ...actions, ...consultationActions },
  rawActions: {
    [shop.sorted.type]: {
      description: "Sort the products on screen.",
      payloadSchema: { type: "string", enum: Object.keys(SORT_ORDERS) },
      screens: ["home", "results"],
    },
  },
  map,
  screen: (state) => state.screen,
  snapshot: (state) => ({
    ...state,
    search: { ...state.search, results: selectProducts(state).map(({ id }) => id) },
    cart: summarizeCart(state),
    consultation: summarizeConsultation(state.consultation),
  }),
  redact: ["checkout.email", "checkout.address.*"],
  ui: { bindings },
  threads: ({ consultation }) =>
    consultation.threads.map((thread, index) => ({ ...thread, title: `Consultation ${index + 1}` })),
  reset: ({ dispatch }) => void dispatch(shop.reset()),
});

export const store = configureStore({
  reducer,
  middleware: (defaults) => defaults().concat(app.middleware),
});

export const useShop = useSelector.withTypes<State>();

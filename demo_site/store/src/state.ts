import { createSlice, type PayloadAction } from "@reduxjs/toolkit";
import { type Filters, type Product, type SortOrder, search } from "./catalogue";
import { type Consultation, consultationSlice } from "./consultation/state";

export type Screen = "home" | "results" | "product" | "cart" | "address" | "review" | "confirmation";

export const BUGS = { "stale-total": "Stale total", "silent-add": "Silent add", "lost-reply": "Lost reply" };
export type Bug = keyof typeof BUGS;

export interface Address {
  name: string;
  street: string;
  city: string;
  postcode: string;
}

export interface CartItem {
  id: string;
  name: string;
  price: number;
  quantity: number;
}

export interface State {
  screen: Screen;
  search: Filters & { sort: SortOrder };
  selected: string | null;
  cart: { items: CartItem[] };
  checkout: { email: string; address: Address };
  orders: { id: string; count: number; total: number }[];
  consultation: Consultation;
  agent_view: boolean;
  bugs: Record<Bug, boolean>;
}

const NO_FILTERS: Filters = { query: "", category: null, max_price: null };
const presetBugs = new URLSearchParams(location.search).getAll("bug").flatMap((names) => names.split(","));

const initialState: State = {
  screen: "home",
  search: { ...NO_FILTERS, sort: "featured" },
  selected: null,
  cart: { items: [] },
  checkout: { email: "", address: { name: "", street: "", city: "", postcode: "" } },
  orders: [],
  consultation: consultationSlice.getInitialState(),
  agent_view: false,
  bugs: Object.fromEntries(Object.keys(BUGS).map((bug) => [bug, presetBugs.includes(bug)])) as State["bugs"],
};

export const selectProducts = (state: State) => search(state.search, state.search.sort);
export const selectCount = ({ cart }: State) => cart.items.reduce((sum, item) => sum + item.quantity, 0);
export const selectTotal = ({ cart }: State) =>
  cart.items.reduce((sum, item) => sum + item.price * item.quantity, 0);
export const selectItem = ({ cart }: State, id: string) => cart.items.find((item) => item.id === id);

export const { actions: shop, reducer } = createSlice({
  name: "shop",
  initialState,
  reducers: {
    homeOpened(state) {
      Object.assign(state.search, NO_FILTERS);
      state.screen = "home";
    },
    searched(state, { payload }: PayloadAction<Partial<Filters>>) {
      Object.assign(state.search, NO_FILTERS, payload);
      state.screen = "results";
    },
    sorted(state, { payload }: PayloadAction<SortOrder>) {
      state.search.sort = payload;
    },
    productOpened(state, { payload }: PayloadAction<string>) {
      state.selected = payload;
      state.screen = "product";
    },
    cartOpened(state) {
      state.screen = "cart";
    },
    itemAdded(state, { payload }: PayloadAction<{ product: Product; quantity: number }>) {
      const { id, name, price } = payload.product;
      const item = selectItem(state, id);
      if (item) item.quantity += payload.quantity;
      else state.cart.items.push({ id, name, price, quantity: payload.quantity });
      state.screen = "cart";
    },
    quantitySet(state, { payload }: PayloadAction<{ id: string; quantity: number }>) {
      const item = selectItem(state, payload.id);
      if (item) item.quantity = payload.quantity;
    },
    itemRemoved(state, { payload }: PayloadAction<string>) {
      state.cart.items = state.cart.items.filter(({ id }) => id !== payload);
    },
    emailTyped(state, { payload }: PayloadAction<string>) {
      state.checkout.email = payload;
    },
    checkoutBegun(state, { payload }: PayloadAction<string>) {
      state.checkout.email = payload;
      state.screen = "address";
    },
    addressTyped(state, { payload }: PayloadAction<Partial<Address>>) {
      Object.assign(state.checkout.address, payload);
    },
    addressSet(state, { payload }: PayloadAction<Address>) {
      state.checkout.address = payload;
      state.screen = "review";
    },
    orderPlaced(state) {
      const id = `HD-${1001 + state.orders.length}`;
      state.orders.push({ id, count: selectCount(state), total: selectTotal(state) });
      state.cart.items = [];
      state.screen = "confirmation";
    },
    bugSwitched(state, { payload }: PayloadAction<{ bug: Bug; on: boolean }>) {
      state.bugs[payload.bug] = payload.on;
    },
    agentViewToggled(state, { payload }: PayloadAction<boolean>) {
      state.agent_view = payload;
    },
    reset: ({ bugs, agent_view }) => ({ ...initialState, bugs, agent_view }),
  },
  extraReducers: (builder) =>
    builder.addDefaultCase((state, action) => {
      state.consultation = consultationSlice.reducer(state.consultation, action);
    }),
});

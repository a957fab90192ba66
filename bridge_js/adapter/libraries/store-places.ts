/** Decides which stores are listed, and under which names, when a page makes more of them than it keeps. */

import { exceeds } from "../limits";
import { stateChanged } from "../state/reporting";
import { heldStates } from "./held-stores";
import { isRepeating, onRenderEvents } from "./react-fibers";

const MOST_STORES = 100;

export interface Placeable {
  readonly state: unknown;
  readonly givenName: string;
}

/** Holds one store, or the twins that StrictMode made of one. Only `store` is shown. */
interface Place<Store> {
  name: string;
  store: Store;
  readonly order: number;
}

export class StorePlaces<Store extends Placeable> {
  private readonly listed = new Map<string, Place<Store>>();
  /** A store loses its entry once it is known to be dead. */
  private readonly places = new WeakMap<Store, Place<Store>>();
  /** Hidden behind a twin or a namesake, until the next commit tells which of them the page kept. */
  private hidden: Store[] = [];
  private unpaired: Place<Store>[] = [];
  private repeated: Store[] = [];
  private unnamed = 0;
  private made = 0;

  watchRenders(): void {
    onRenderEvents({ repeatEnded: () => this.pairTwins(), committed: () => this.reviewHidden() });
  }

  shown(): [string, Store][] {
    return [...this.listed].map(([name, place]) => [name, place.store]);
  }

  add(store: Store): void {
    if (isRepeating()) this.repeated.push(store);
    else this.place(store);
  }

  remove(store: Store): void {
    const place = this.places.get(store);
    if (place && this.isShown(store)) this.listed.delete(place.name);
    this.places.delete(store);
  }

  /** Returns whether the store is shown. A hidden one that acts may be alive after all. */
  acted(store: Store): boolean {
    if (this.places.has(store) && !this.isShown(store)) this.review(store, heldStates(), true);
    return this.isShown(store);
  }

  private isShown(store: Store): boolean {
    const place = this.places.get(store);
    return place?.store === store && this.listed.get(place.name) === place;
  }

  private place(store: Store): void {
    const name = store.givenName || `store${++this.unnamed}`;
    const place = { name, store, order: this.made++ };
    this.places.set(store, place);
    this.unpaired = [...this.unpaired.slice(-MOST_STORES), place];
    // A store that comes again under its name, as on a hot reload, takes the old one's place.
    const namesake = this.listed.get(name);
    if (namesake) this.hidden = [...this.hidden.slice(-MOST_STORES), namesake.store];
    this.list(place);
  }

  private list(place: Place<Store>): void {
    this.listed.set(place.name, place);
    if (exceeds(this.listed.size, MOST_STORES, "stores")) {
      const [oldest] = this.listed.values();
      if (oldest) this.remove(oldest.store);
    }
    stateChanged();
  }

  /** A repeat makes the latest stores once more, in the same order. */
  private pairTwins(): void {
    for (const store of this.repeated.splice(0).reverse()) {
      const place = this.unpaired.findLast((each) => each.store.givenName === store.givenName);
      if (place) {
        this.unpaired.splice(this.unpaired.indexOf(place), 1);
        // An effect's cleanup closes the first twin before the second is made.
        if (!this.places.has(place.store)) place.store = store;
        this.places.set(store, place);
        // Twins go first, so that the live one is what meets a namesake.
        this.hidden.unshift(store);
      } else this.place(store);
    }
  }

  private reviewHidden(): void {
    if (this.hidden.length === 0) return;
    const held = heldStates();
    for (const store of this.hidden.splice(0)) this.review(store, held, false);
  }

  private review(store: Store, held: Map<unknown, unknown>, acting: boolean): void {
    const place = this.places.get(store);
    if (!place) return;
    const holders = (each: Store) => [...held.values()].filter((state) => state === each.state).length;
    if (place.store !== store) {
      if (holders(store) > 0 || (acting && holders(place.store) === 0)) place.store = store;
      else if (acting) this.remove(store);
      stateChanged();
    }
    const rival = this.listed.get(place.name);
    if (rival === place || !this.places.has(store)) return;
    const isHeld = holders(place.store) > 0;
    // Stores can start from one and the same object, and then it takes two holders to vouch for both.
    const rivalIsHeld = rival && holders(rival.store) > (rival.store.state === place.store.state ? 1 : 0);
    if (!isHeld && !acting) return;
    if (!rival || (isHeld && !rivalIsHeld)) this.list(place);
    else if (!isHeld && rivalIsHeld && place.order < rival.order) this.remove(store);
    else this.listBoth(place, rival);
  }

  /** The older keeps the name, and the newer goes on to the next number, which may be taken too. */
  private listBoth(one: Place<Store>, other: Place<Store>, base = one.name, number = 2): void {
    const [older, newer] = one.order < other.order ? [one, other] : [other, one];
    this.list(older);
    newer.name = `${base}${number}`;
    const next = this.listed.get(newer.name);
    if (next) this.listBoth(newer, next, base, number + 1);
    else this.list(newer);
  }
}

import catalogue from "../catalogue.json";

/** Prices are in cents. */
export type Product = (typeof catalogue)[number];

const PRODUCTS: readonly Product[] = catalogue;
export const CATEGORIES = [...new Set(PRODUCTS.map(({ category }) => category))];
export const SORT_ORDERS = { featured: "Featured", price_asc: "Lowest price", price_desc: "Highest price" };

export type SortOrder = keyof typeof SORT_ORDERS;

export interface Filters {
  query: string;
  category: string | null;
  /** In dollars, as a person would say it. */
  max_price: number | null;
}

export function findProduct(id: string | null): Product | undefined {
  return PRODUCTS.find((product) => product.id === id);
}

export function search({ query, category, max_price }: Filters, sort: SortOrder): Product[] {
  const words = query
    .toLowerCase()
    .split(/\s+/)
    .map((word) => word.replace(/s$/, ""));
  const found = PRODUCTS.filter((product) => {
    const text = `${product.name} ${product.category} ${product.description}`.toLowerCase();
    return (
      words.every((word) => text.includes(word)) &&
      (category === null || product.category === category) &&
      (max_price === null || product.price <= max_price * 100)
    );
  });
  const direction = { featured: 0, price_asc: 1, price_desc: -1 }[sort];
  return found.sort((a, b) => direction * (a.price - b.price));
}

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export function money(cents: number): string {
  return dollars.format(cents / 100);
}

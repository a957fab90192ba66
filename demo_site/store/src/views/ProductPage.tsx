import { findProduct, money } from "../catalogue";
import { useShop } from "../store";
import { Art } from "./Art";
import { ActionButton, KeepShopping } from "./controls";

export function ProductPage() {
  const product = useShop((state) => findProduct(state.selected));
  if (!product) return null;
  const { id, stock } = product;
  return (
    <article className="product" aria-label="Product">
      <Art product={product} />
      <div>
        <p className="eyebrow">{product.category}</p>
        <h1 id="product-name">{product.name}</h1>
        <p id="price">{money(product.price)}</p>
        <p id="description">{product.description}</p>
        <dl>
          <dt>Stock</dt>
          <dd id="stock">{stock ? `${stock} left` : "Sold out"}</dd>
          <dt>Delivery</dt>
          <dd id="delivery">{`Free, in ${product.delivery_days} days`}</dd>
        </dl>
        <ActionButton
          id="add-to-cart"
          className="primary"
          disabled={!stock}
          action="add_to_cart"
          input={{ id }}
        >
          Add to cart
        </ActionButton>
        <KeepShopping />
      </div>
    </article>
  );
}

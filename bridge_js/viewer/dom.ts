/** The only way in which the viewer makes content. A string always becomes a text node. */

import { isBranch, type Json } from "./data";

type Child = Node | string | false | undefined;

const LONGEST_PREVIEW = 90;
const MEMBERS_AT_ONCE = 200;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

export function button(
  className: string,
  label: string,
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = el("button", className, ...children);
  element.title = element.ariaLabel = label;
  element.addEventListener("click", onClick);
  return element;
}

/** A long list is shown a part at a time. */
export function paged<Item>(
  parent: HTMLElement,
  items: Item[],
  render: (item: Item) => Node,
  from = 0,
): HTMLElement {
  const next = from + MEMBERS_AT_ONCE;
  parent.append(...items.slice(from, next).map(render));
  if (items.length > next) {
    const more = button("more", "Show more", () => {
      more.remove();
      paged(parent, items, render, next);
    });
    more.append(`${(items.length - next).toLocaleString()} more…`);
    parent.append(more);
  }
  return parent;
}

export function scalar(value: Json): HTMLElement {
  if (value === "[redacted]") return el("span", "secret", "••• hidden");
  return el("span", `value ${value === null ? "null" : typeof value}`, JSON.stringify(value));
}

/** A value of any size. `opened` remembers, by path, what the reader has folded and unfolded. */
export function tree(
  value: Json,
  label = "",
  depth = 0,
  path = "",
  opened = new Map<string, boolean>(),
): HTMLElement {
  const key = label !== "" && el("span", "key", label);
  if (!isBranch(value) || Object.keys(value).length === 0) return el("div", "leaf", key, scalar(value));
  const preview = el("span", "preview", JSON.stringify(value).slice(0, LONGEST_PREVIEW * 2));
  const size = Array.isArray(value) ? `[${value.length}]` : `{${Object.keys(value).length}}`;
  const branch = el("details", "", el("summary", "", key, el("span", "size", size), preview));
  const fill = () => {
    if (!branch.open || branch.childElementCount > 1) return;
    const member = ([name, inner]: [string, Json]) =>
      tree(inner, name || '""', depth - 1, `${path}/${name}`, opened);
    branch.append(paged(el("div", "members"), Object.entries(value), member));
  };
  branch.open = opened.get(path) ?? depth > 0;
  fill();
  branch.firstElementChild?.addEventListener("click", () => opened.set(path, !branch.open));
  branch.addEventListener("toggle", fill);
  return branch;
}

/** Finds elements across open shadow roots, and describes one so that it can be found again. */

import { stringify } from "../natives";
import { roots } from "../roots/ui";
import { isControl, isToggle } from "./controls";
import { controlLabel as labelOf, readableId, tidy } from "./naming";

const NAMING_ATTRIBUTES = ["data-testid", "data-state", "name", "aria-label", "placeholder", "title", "href"];
const LONGEST_NAME = 60;

export function findAll(selector: string): Element[] {
  try {
    return [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return [];
  }
}

export function elementAt(x: number, y: number, root: Document | ShadowRoot = document): Element | null {
  const element = root.elementFromPoint(x, y);
  const inner = element?.shadowRoot;
  return inner && inner !== root ? (elementAt(x, y, inner) ?? element) : element;
}

/** What a person would call the element. */
export function nameOf(element: Element): string {
  const text = isControl(element)
    ? labelOf(element) || element.name
    : element.getAttribute("aria-label") || element.textContent;
  const name = tidy(text || element.getAttribute("value") || element.getAttribute("title") || "");
  // Cutting a long text short could leave half a secret that no search would find.
  return name.length > LONGEST_NAME ? "" : name;
}

/** Plain CSS: the element's own names if they single it out, else a path from the nearest named ancestor. */
export function cssSelector(element: Element): string {
  const own = ownSelector(element);
  if (own) return own;
  const parent = element.parentElement;
  if (!parent || element === document.body) return element.localName;
  const scope = cssSelector(parent);
  const tag = CSS.escape(element.localName);
  const twins = [...parent.children].filter((child) => child.localName === element.localName);
  return `${scope} > ${tag}${twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : ""}`;
}

/** For Playwright, which can also go by text: "the Add button in the row that says Desk lamp" outlives a sort. */
export function actionSelector(element: Element): string {
  const own = ownSelector(element);
  if (own) return own;
  const tag = CSS.escape(element.localName);
  const text = textOf(element);
  const saysText = (other: Element) => textOf(other).toLowerCase().includes(text.toLowerCase());
  const described =
    text && text.length <= LONGEST_NAME && !isControl(element) ? `${tag}:has-text(${stringify(text)})` : tag;
  const rivals = findAll(tag).filter((other) => other !== element && (described === tag || saysText(other)));
  if (rivals.length === 0) return described;
  for (
    let scope = element.parentElement;
    scope && !rivals.some((rival) => scope?.contains(rival));
    scope = scope.parentElement
  ) {
    const selector = ownSelector(scope) ?? rowSelector(scope, element);
    if (selector) return `${selector} ${described}`;
  }
  return cssSelector(element);
}

function ownSelector(element: Element): string | undefined {
  const id = readableId(element);
  const tag = CSS.escape(element.localName);
  const value =
    isToggle(element) && element.hasAttribute("value") ? `[value=${stringify(element.value)}]` : "";
  const attributes = NAMING_ATTRIBUTES.filter((name) => element.getAttribute(name)).map(
    (name) => `${tag}[${name}=${stringify(element.getAttribute(name))}]${value}`,
  );
  return [...(id ? [`#${CSS.escape(id)}`] : []), ...attributes].find(
    (selector) => findAll(selector).length === 1,
  );
}

function rowSelector(row: Element, within: Element): string | undefined {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const tag = CSS.escape(row.localName);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const text = tidy(node.textContent ?? "");
    if (within.contains(node) || !/\p{L}/u.test(text) || text.length > LONGEST_NAME) continue;
    const saying = findAll(tag).filter((other) => textOf(other).toLowerCase().includes(text.toLowerCase()));
    return saying.length === 1 ? `${tag}:has-text(${stringify(text)})` : undefined;
  }
  return undefined;
}

function textOf(element: Element): string {
  return tidy(element.textContent ?? "");
}

const word = () => oneOf(["ant", "bee", "cat", "dog", " ", ""]);
const PIECES = [
  () => word(),
  () => `<b>${word()}</b>`,
  () => `<p>${word()} <a href="#">${word()}</a></p>`,
  () => `<span><i>${word()}</i></span>`,
  () => `<div id="${oneOf(["left", "right", "n-1", "n-2"])}">${word()}</div>`,
  () => `<div><h3>${word()}</h3><p>${word()}</p></div>`,
  () => `<ul><li>${word()}<li>${word()}</ul>`,
  () => `<label>${word()}<input></label>`,
  () => `<button>${word()}</button>`,
  () => `<details><summary>${word()}</summary>${word()}</details>`,
  () => `<table><tr><th>${word()}<th>Sum<tr><td>${word()}<td>1</table>`,
  () => `<x-card><p slot="top">${word()}</p>${word()}</x-card>`,
];

customElements.define(
  "x-card",
  class extends HTMLElement {
    constructor() {
      super();
      this.attachShadow({ mode: "open" }).innerHTML =
        "<h2><slot name=top></slot></h2><div><slot>none</slot></div>";
    }
  },
);

const main = document.querySelector("main");
const within = (root) =>
  [...root.querySelectorAll("*")].flatMap((each) => [
    each,
    ...(each.shadowRoot ? within(each.shadowRoot) : []),
  ]);
const piece = () => document.createRange().createContextualFragment(oneOf(PIECES)());

const MUTATIONS = [
  () => main.append(piece()),
  (element) => element.append(piece()),
  (element) => element.before(piece()),
  (element) => element.remove(),
  (element) => element.replaceChildren(piece()),
  (element) => element.firstChild instanceof Text && element.firstChild.appendData(word()),
  (element) => element.classList.toggle("off"),
  (element) => element.toggleAttribute(oneOf(["hidden", "open", "disabled", "aria-pressed"])),
  (element) => element.setAttribute(oneOf(["id", "aria-label", "slot"]), oneOf(["top", "side-panel", ""])),
  (element) => element.setAttribute("style", oneOf(["display: block", "display: inline", "color: red"])),
  (element) => Object.assign(element.querySelector("input") ?? {}, { value: word() }),
  (element) => {
    const target = oneOf(within(main));
    if (!within(element).includes(target) && target !== element && !element.shadowRoot) target.after(element);
  },
];

window.mutate = () => {
  for (let count = 1 + below(12); count > 0; count--) {
    const elements = within(main);
    (elements.length < 15 ? MUTATIONS[0] : oneOf(MUTATIONS))(oneOf(elements.length ? elements : [main]));
  }
};

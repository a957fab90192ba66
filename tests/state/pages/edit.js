const KEYS = ["a", "b", "id", "0", "__proto__", "constructor"];
const put = (owner, key, value) =>
  Object.defineProperty(owner, key, { value, enumerable: true, writable: true, configurable: true });
const isBranch = (value) => typeof value === "object" && value !== null;

function randomValue(depth) {
  const members = () => Array.from({ length: below(6) }, () => randomValue(depth - 1));
  if (depth > 0 && below(3) === 0) return members();
  if (depth > 0 && below(2) === 0) return Object.fromEntries(members().map((each) => [oneOf(KEYS), each]));
  return oneOf([0, 1, true, false, null, "", "x", 2.5]);
}

/** Changes one place in the value: in place, or in copies along the way to it. */
window.edited = (value, immutable) => {
  if (!isBranch(value)) return randomValue(3);
  const own = !immutable ? value : Array.isArray(value) ? [...value] : { ...value };
  const key = oneOf(Object.keys(own).concat(Array.isArray(own) ? own.length : oneOf(KEYS)));
  const choice = below(8);
  if (choice > 2) put(own, key, edited(Object.hasOwn(own, key) ? own[key] : null, immutable));
  else if (!Array.isArray(own)) choice ? put(own, key, randomValue(2)) : delete own[key];
  else if (choice) own.splice(Number(key), below(2), ...[randomValue(2)].slice(below(2)));
  else own.reverse();
  return own;
};

// These rules mirror inspector/scenarios/matchers.py. Both must pass tests/conformance/matchers.json.
import type { Json, JsonObject } from "./json.js";
import { child, equal, isBranch, isObject, lengthOf, own, pathProblem, valueAt } from "./json.js";
import { reachesSecret } from "./redaction.js";

type Actual = Json | undefined;
type Matcher = { takes?: "number" | "boolean" | "string"; test(actual: Actual, operand: never): boolean };

const ordering = (holds: (actual: number, bound: number) => boolean): Matcher => ({
  takes: "number",
  test: (actual, bound) => typeof actual === "number" && holds(actual, bound),
});

const MATCHERS: Record<string, Matcher> = {
  $eq: { test: equal },
  $ne: { test: (actual, other: Json) => actual !== undefined && !equal(actual, other) },
  $gt: ordering((actual, bound) => actual > bound),
  $gte: ordering((actual, bound) => actual >= bound),
  $lt: ordering((actual, bound) => actual < bound),
  $lte: ordering((actual, bound) => actual <= bound),
  $absent: { takes: "boolean", test: (actual, absent) => (actual === undefined) === absent },
  $length: {
    takes: "number",
    test: (actual, size) => lengthOf(actual) !== undefined && matches(size, lengthOf(actual)),
  },
  // The SDK was released with a `$contains` that also finds an item in a list.
  $contains: {
    test: (actual, part: Json) =>
      Array.isArray(actual)
        ? actual.some((item) => equal(item, part))
        : typeof actual === "string" && typeof part === "string" && actual.includes(part),
  },
  $some: { test: (actual, item) => Array.isArray(actual) && actual.some((each) => matches(item, each)) },
};

export const EXPECTATIONS_SCHEMA = {
  type: "object",
  description: `Expected values by snapshot path, as in {"items[0].count": {"$gte": 1}}. Matchers: ${Object.keys(MATCHERS).join(" ")}.`,
  minProperties: 1,
  maxProperties: 50,
  propertyNames: { maxLength: 200 },
};

function isConstraint(expected: Json): boolean {
  const keys = isObject(expected) ? Object.keys(expected) : [];
  return keys.length > 0 && keys.every((key) => key.startsWith("$"));
}

function matches(expected: Json, actual: Actual): boolean {
  if (!isBranch(expected)) return expected === actual;
  const entries = Object.entries(expected);
  if (isConstraint(expected))
    return entries.every(([name, operand]) => MATCHERS[name]?.test(actual, operand as never));
  const sameShape = Array.isArray(actual)
    ? Array.isArray(expected) && expected.length === actual.length
    : isObject(actual) && isObject(expected);
  return sameShape && entries.every(([key, item]) => matches(item, child(actual, key)));
}

function problems(expected: Json): string[] {
  return Object.entries(isBranch(expected) ? expected : {}).flatMap(([name, operand]) => {
    const matcher = own(MATCHERS, name);
    if (!isConstraint(expected))
      return matcher ? `${name} cannot stand beside plain keys.` : problems(operand);
    if (!matcher) return `${name} is not a matcher. Use one of ${Object.keys(MATCHERS).join(", ")}.`;
    if (name === "$some" || (name === "$length" && isConstraint(operand))) return problems(operand);
    return matcher.takes && typeof operand !== matcher.takes ? `${name} takes a ${matcher.takes}.` : [];
  });
}

export function expectationsProblem(expectations: JsonObject): string | undefined {
  return Object.entries(expectations).flatMap(([path, value]) => pathProblem(path) ?? problems(value))[0];
}

/** Returns the expectations that a redacted snapshot fails. One about a secret fails for every guess. */
export function findFailures(snapshot: Json, expectations: JsonObject): JsonObject[] {
  return Object.entries(expectations).flatMap(([path, expected]): JsonObject[] => {
    if (reachesSecret(snapshot, path)) return [{ path, message: "Redacted values cannot be asserted." }];
    const actual = valueAt(snapshot, path);
    if (matches(expected, actual)) return [];
    const found: JsonObject = actual === undefined ? { message: "Nothing is at this path." } : { actual };
    return [{ path, expected, ...found }];
  });
}

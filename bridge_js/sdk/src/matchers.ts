import { equal, isObject, type Json, type JsonObject, own, pathProblem, valueAt } from "./json.js";
import { reachesSecret } from "./redaction.js";

type Actual = Json | undefined;

interface Matcher {
  takes?: "number" | "boolean";
  test(actual: Actual, operand: never): boolean;
}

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
    test: (actual, length) =>
      (typeof actual === "string" || Array.isArray(actual)) && actual.length === length,
  },
  $contains: {
    test: (actual, part: Json) =>
      Array.isArray(actual)
        ? actual.some((item) => equal(item, part))
        : typeof actual === "string" && typeof part === "string" && actual.includes(part),
  },
};

export const EXPECTATIONS_SCHEMA = {
  type: "object",
  description: `Expected values by snapshot path, as in {"items[0].count": {"$gte": 1}}. Matchers: ${Object.keys(MATCHERS).join(" ")}.`,
  minProperties: 1,
  maxProperties: 50,
  propertyNames: { maxLength: 200 },
};

function conditions(expected: Json): [string, Json][] {
  const usesMatchers = isObject(expected) && Object.keys(expected).some((key) => key.startsWith("$"));
  return usesMatchers ? Object.entries(expected) : [["$eq", expected]];
}

export function expectationsProblem(expectations: JsonObject): string | undefined {
  for (const [path, expected] of Object.entries(expectations)) {
    const problem = pathProblem(path);
    if (problem) return problem;
    for (const [name, operand] of conditions(expected)) {
      const matcher = own(MATCHERS, name);
      if (!matcher) return `${name} is not a matcher. Use one of ${Object.keys(MATCHERS).join(", ")}.`;
      if (matcher.takes && typeof operand !== matcher.takes) return `${name} takes a ${matcher.takes}.`;
    }
  }
  return undefined;
}

/** Returns the expectations that a redacted snapshot fails. One about a secret fails for every guess. */
export function findFailures(snapshot: Json, expectations: JsonObject): JsonObject[] {
  return Object.entries(expectations).flatMap(([path, expected]): JsonObject[] => {
    if (reachesSecret(snapshot, path)) return [{ path, message: "Redacted values cannot be asserted." }];
    const actual = valueAt(snapshot, path);
    if (conditions(expected).every(([name, operand]) => MATCHERS[name]?.test(actual, operand as never)))
      return [];
    return [
      actual === undefined
        ? { path, expected, message: "Nothing is at this path." }
        : { path, expected, actual },
    ];
  });
}

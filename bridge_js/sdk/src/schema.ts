import { Validator } from "@cfworker/json-schema";
import { isObject, type Json } from "./json.js";
import { type Refusal, refuse } from "./result.js";
import { MAX_INPUT } from "./size-limits.js";

/** Schemas follow JSON Schema, draft 2020-12. */
export type Schema = { readonly [keyword: string]: unknown };

const SUBSCHEMA_LISTS = ["anyOf", "oneOf", "prefixItems"];
const WRAPPER_KEYWORDS = ["properties", "additionalProperties", "items", "$ref"];
const SUBSCHEMA_MAPS = ["properties", "$defs"];

/** Adds a limit wherever the schema's author left text, a list or the keys of an object open. */
export function withDefaultLimits(schema: Schema): Schema {
  const types = [schema.type].flat();
  const inner = (value: unknown) => (isObject(value) ? withDefaultLimits(value) : value);
  const result: Record<string, unknown> = { ...schema };
  if (types.includes("string") && !schema.enum) result.maxLength ??= 1000;
  if (types.includes("array")) result.maxItems ??= 100;
  if (schema.properties && types.includes("object")) result.additionalProperties ??= false;
  for (const [keyword, value] of Object.entries(schema)) {
    if (keyword === "items" || keyword === "additionalProperties") result[keyword] = inner(value);
    if (SUBSCHEMA_LISTS.includes(keyword) && Array.isArray(value)) result[keyword] = value.map(inner);
    if (SUBSCHEMA_MAPS.includes(keyword) && isObject(value)) {
      result[keyword] = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
    }
  }
  return result;
}

export function objectSchema(properties: Record<string, Schema> = {}, required: string[] = []): Schema {
  return withDefaultLimits({ type: "object", properties, ...(required.length ? { required } : {}) });
}

/** Browsers pass any input to a tool, whatever its schema says. */
export function checkInput(schema: Schema, input: unknown): Refusal | undefined {
  const text = JSON.stringify(input);
  if (text.length > MAX_INPUT)
    return refuse("INVALID_INPUT", `The input is over ${MAX_INPUT} characters long.`);
  // The validator writes on the schema that it is given, and knows no `undefined`.
  const { errors } = new Validator(structuredClone(schema), "2020-12").validate(JSON.parse(text) as Json);
  // Errors run from the outermost inwards. An unknown key ends in one from the schema `false`.
  const error = errors.find(({ keyword }) => !WRAPPER_KEYWORDS.includes(keyword)) ?? errors[0];
  if (!error) return undefined;
  const keys = decodeURI(error.instanceLocation).split("/").slice(1);
  const reason = error.keyword === "false" ? `Property "${keys.pop()}" is not allowed.` : error.error;
  return refuse("INVALID_INPUT", `Invalid input${keys.length ? ` at ${keys.join(".")}` : ""}: ${reason}`);
}

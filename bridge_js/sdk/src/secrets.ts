// These rules mirror inspector/recording/secrets.py. Both must pass tests/conformance/secrets.json.
import { isBranch, type Json, type Key } from "./json.js";

export const JWT = /(?<![\w-])eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*/;
/** Each pattern finds a `secret` in text. One that has a `name` counts only if that names a credential. */
export const SECRETS_IN_TEXT = [
  /(?<lead>(?:^|[?&#;] ?)(?<name>[\w.-]{1,64})=)(?<secret>[^&#;\s"']+)/g,
  /(?<lead>"(?<name>[\w .-]{1,64})" ?: ?")(?<secret>(?:[^"\\]|\\.){1,4096})(?=")/g,
  /(?<lead>\bBearer )(?<secret>(?=[A-Za-z_.~+/-]{0,64}\d)[\w.~+/-]{8,}=*)/g,
  /(?<lead>:\/\/[^\s:/?#@]{0,256}:)(?<secret>[^\s/?#@]{1,256})(?=@)/g,
];
export const CREDENTIAL =
  /(passw(or)?d|passphrase|passcode|pwd|secret(key)?|apikey|privatekey|accesskey|authorization|cookies?|(access|refresh|auth|id|api|bearer|session)token|session(key|id)|[cx]srf(middleware)?(key|token)?|(card|cc)(number|num|no)|creditcard|cvv|cvc)(confirm(ation)?|repeat|again|hash|value|field|input|header|\d+)?$/;
const HOLDS_A_LOGIN =
  /^(current_?)?(auth|authentication|user|session|account|login|credentials?)(slice|store|state)?$/i;
const ABOUT_A_CREDENTIAL = /^(show|hide|toggle|forgot|reset|change|copy|accept|has|is)(?![a-z])/;

export function namesCredential(key: string): boolean {
  return CREDENTIAL.test(key.toLowerCase().replace(/[^a-z0-9]/g, "")) && !ABOUT_A_CREDENTIAL.test(key);
}

/** Tells whether the keys that lead to a value make it secret. A flag or an empty value never is. */
export function isCredential(keys: readonly Key[], value: Json | undefined): boolean {
  const [parent, key] = [String(keys.at(-2) ?? ""), keys.at(-1)];
  if (value === undefined || value === null || value === "" || typeof value === "boolean") return false;
  if (typeof key === "string" && namesCredential(key))
    return !isBranch(value) || Object.keys(value).length > 0;
  if (typeof value !== "string") return false;
  if (key === "token" && HOLDS_A_LOGIN.test(parent)) return true;
  const inCollection = /s$/i.test(parent) && namesCredential(parent.slice(0, -1));
  return inCollection && (typeof key === "number" || (value.length >= 16 && !value.includes(" ")));
}

/** Reports the requests that a call or a gesture makes, and waits for them. */

import { follow, followUntil } from "./async-tracking";
import { type Cause, current, enter, report } from "./causes";
import { intercept, listen, messageOf, stringify } from "./natives";
import type { Plain, RequestReport } from "./protocol";
import { emptyObject, parsedIfJson } from "./state-capture";

const LONGEST_BODY = 64 * 1024;
const FORM_TEXT = /^[\w.%[\]+-]+=[^\s&=]*(&[\w.%[\]+-]+=[^\s&]*)*$/;
// Not streams of events or of lines, which never end.
const TEXT_TYPE = /(?<!nd)json(?!l|-seq)|text\/(?!event-stream)|xml|urlencoded/;
const TOO_LONG = `[cut: longer than ${LONGEST_BODY} characters]`;

const readText = Response.prototype.text;

export function followRequests(): void {
  followFetch();
  followXmlHttp();
  intercept(Navigator.prototype, "sendBeacon", (send, args) => {
    if (isListed(current)) reportWhenDone(describe("POST", args[0], args[1]), laterText(args[1]));
    return send(...args);
  });
}

function isListed(cause: Cause): boolean {
  return cause.kind === "call" || cause.kind === "gesture";
}

function reportRequest(cause: Cause, request: RequestReport): void {
  report({ type: "request", request }, cause.successor ?? cause);
}

function describe(method: unknown, url: unknown, body: unknown): RequestReport {
  const address = URL.parse(String(url), document.baseURI)?.href ?? String(url);
  return { method: String(method).toUpperCase(), url: address, request_body: bodyOf(body) };
}

/** JSON and forms are parsed, so that a secret is found by its key. Half a text could not be, so a long one is dropped. */
function bodyOf(body: unknown): Plain | undefined {
  if (body === undefined || body === null || body === "") return undefined;
  if (body instanceof FormData || body instanceof URLSearchParams) return fieldsOf([...body]);
  if (typeof body !== "string") return "[binary]";
  if (body.length > LONGEST_BODY) return TOO_LONG;
  return FORM_TEXT.test(body) ? fieldsOf([...new URLSearchParams(body)]) : parsedIfJson(body);
}

function fieldsOf(entries: [string, string | File][]): Plain {
  const fields = entries.map(([key, value]) => ({
    key,
    value:
      typeof value !== "string" ? `[file ${value.name}]` : value.length > LONGEST_BODY ? TOO_LONG : value,
  }));
  const form = emptyObject();
  for (const [key, all] of Map.groupBy(fields, (field) => field.key)) {
    const values = all.map(({ value }) => value);
    form[key] = values.length > 1 ? values : (values[0] ?? "");
  }
  return form;
}

/** The text of a body that takes time to read. */
function laterText(body: unknown): Promise<string> | undefined {
  if (body instanceof Request) return body.body && !body.bodyUsed ? body.clone().text() : undefined;
  return body instanceof Blob && body.size <= LONGEST_BODY && TEXT_TYPE.test(body.type)
    ? body.text()
    : undefined;
}

function followFetch(): void {
  intercept(window, "fetch", (fetch, args) => {
    if (!isListed(current)) return follow(fetch(...args));
    const [resource, options] = args;
    const given = resource instanceof Request ? resource : undefined;
    const request = describe(
      options?.method ?? given?.method ?? "GET",
      given?.url ?? resource,
      options?.body,
    );
    const sent = laterText(options?.body ?? given);
    const response: Promise<Response> = fetch(...args);
    reportWhenDone(request, sent, response);
    return follow(response);
  });
  for (const reader of ["json", "text", "arrayBuffer", "blob", "formData", "bytes"]) {
    intercept(Response.prototype, reader, (read) => follow(read()));
  }
}

async function reportWhenDone(
  request: RequestReport,
  sent: Promise<string> | undefined,
  pending?: Promise<Response>,
): Promise<void> {
  const cause = current;
  const release = cause.hold();
  const sentText = sent?.catch(() => undefined);
  try {
    // Cloned before the page's own handler can use the body up.
    const response = await pending;
    request.status = response?.status;
    if (response && TEXT_TYPE.test(response.headers.get("content-type") ?? "")) {
      const tooLong = Number(response.headers.get("content-length")) > LONGEST_BODY;
      request.response_body = tooLong ? TOO_LONG : bodyOf(await readText.call(response.clone()));
    }
  } catch (error) {
    request.error = messageOf(error);
  }
  if (sentText) request.request_body = bodyOf(await sentText);
  reportRequest(cause, request);
  release();
}

function followXmlHttp(): void {
  const opened = new WeakMap<XMLHttpRequest, unknown[]>();
  intercept(XMLHttpRequest.prototype, "open", (open, args, xhr) => {
    opened.set(xhr, args);
    return open(...args);
  });
  intercept(XMLHttpRequest.prototype, "send", (send, args, xhr) => {
    const cause = current;
    const [method, url] = opened.get(xhr) ?? [];
    const request = isListed(cause) ? describe(method, url, args[0]) : undefined;
    const sentAs = opened.get(xhr);
    listen(xhr, "readystatechange", () => opened.get(xhr) === sentAs && enter(cause));
    listen(xhr, "loadend", () => {
      if (!request || opened.get(xhr) !== sentAs) return;
      const body = xhr.responseType === "json" ? stringify(xhr.response) : xhr.response;
      const ending = xhr.status ? { status: xhr.status, response_body: bodyOf(body) } : { error: "failed" };
      reportRequest(cause, { ...request, ...ending });
    });
    followUntil(xhr, "loadend");
    return send(...args);
  });
}

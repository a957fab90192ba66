/** Reports the requests that a step makes and waits for them. Of the page's own, it reports those that fail. */

import { type Context, here, hooks, isActor, report, resume } from "./causes";
import { intercept, listen, messageOf, onConstruct, stringify } from "./natives";
import { beaconEnded, gate } from "./network-gate";
import { deliver } from "./outbox";
import type { Plain, RequestReport } from "./protocol";
import { emptyObject, parsedIfJson } from "./state/capture";
import { follow } from "./tracing/follow";

// inspector/model/calls.py knows these two words.
const ABORTED = "aborted";
const SOCKET_METHOD = "WS";
const LONGEST_BODY = 64 * 1024;
const FORM_TEXT = /^[\w.%[\]+-]+=[^\s&=]*(&[\w.%[\]+-]+=[^\s&]*)*$/;
// Not streams of events or of lines, which never end.
const TEXT_TYPE = /(?<!nd)json(?!l|-seq)|text\/(?!event-stream)|xml|urlencoded/;
const TOO_LONG = `[cut: longer than ${LONGEST_BODY} characters]`;

const readText = Response.prototype.text;

let lastId = 0;
let onSent: (method: string, url: string) => void;

export function followRequests(sent: typeof onSent): void {
  onSent = sent;
  followFetch();
  followXmlHttp();
  intercept(Navigator.prototype, "sendBeacon", (send, args) => {
    if (isActor(here().cause) || gate.hasRules) {
      const request = describe("POST", args[0], args[1]);
      reportWhenDone(request, laterText(args[1]), gate.hasRules ? beaconEnded(request.url) : undefined);
    }
    return send(...args);
  });
}

export function reportSocketMessage(url: string, data: unknown, verdict?: Promise<boolean>): void {
  if (!isActor(here().cause) && !verdict) return;
  const ended = reportSent(describe(SOCKET_METHOD, url, data));
  if (verdict) verdict.then((stubbed) => ended({ stubbed }));
  else ended({});
}

/** Returns the way to report how the request ended. The step waits until then. */
function reportSent(request: RequestReport): (ending: Partial<RequestReport>) => void {
  const { cause } = here();
  const id = ++lastId;
  const release = cause.hold({ what: `${request.method} ${request.url}` });
  const [listed, { hasRules }] = [isActor(cause), gate];
  // What was drawn before the request, such as an optimistic row, must come before it in the log.
  if (listed) hooks.boundary(cause);
  if (listed || hasRules) report({ type: "sent", id, request, listed }, cause);
  // The inspector is about to be asked about this request, and has to know whose it is.
  if (hasRules) deliver();
  return (ending) => {
    const failed = (ending.status ?? 0) >= 400 || (ending.error ?? ABORTED) !== ABORTED;
    if (listed || hasRules || failed)
      report({ type: "request", id, request: { ...request, ...ending }, listed }, cause.successor ?? cause);
    release();
  };
}

function failureOf(error: unknown): string {
  return error instanceof DOMException && error.name === "AbortError" ? ABORTED : messageOf(error);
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
    const [resource, options] = args;
    const isListed = isActor(here().cause);
    const given = resource instanceof Request ? resource : undefined;
    const method = options?.method ?? given?.method ?? "GET";
    const request = describe(method, given?.url ?? resource, isListed ? options?.body : undefined);
    const sent = isListed ? laterText(options?.body ?? given) : undefined;
    const response: Promise<Response> = fetch(...args);
    onSent(request.method, request.url);
    reportWhenDone(request, sent, response, isListed);
    return follow(response, {});
  });
}

async function reportWhenDone(
  request: RequestReport,
  sent: Promise<string> | undefined,
  pending?: Promise<Response | undefined>,
  withBody = true,
): Promise<void> {
  const ended = reportSent(request);
  const sentText = sent?.catch(() => undefined);
  const ending: Partial<RequestReport> = {};
  try {
    // Cloned before the page's own handler can use the body up.
    const response = await pending;
    ending.status = response?.status || undefined;
    if (response && withBody && TEXT_TYPE.test(response.headers.get("content-type") ?? "")) {
      const tooLong = Number(response.headers.get("content-length")) > LONGEST_BODY;
      ending.response_body = tooLong ? TOO_LONG : bodyOf(await readText.call(response.clone()));
    }
  } catch (error) {
    ending.error = failureOf(error);
  }
  if (sentText) ending.request_body = bodyOf(await sentText);
  ended(ending);
}

function followXmlHttp(): void {
  const opened = new WeakMap<XMLHttpRequest, unknown[]>();
  const sending = new WeakMap<XMLHttpRequest, { context: Context; ended: ReturnType<typeof reportSent> }>();
  const end = (xhr: XMLHttpRequest, error: string) => {
    const { context, ended } = sending.get(xhr) ?? {};
    sending.delete(xhr);
    if (!context || !ended) return;
    const body = !isActor(context.cause)
      ? undefined
      : xhr.responseType === "json"
        ? stringify(xhr.response)
        : xhr.response;
    ended(error ? { error } : { status: xhr.status, response_body: bodyOf(body) });
  };
  onConstruct("XMLHttpRequest", (xhr: XMLHttpRequest) => {
    for (const type of ["readystatechange", "progress"]) {
      listen(xhr, type, () => {
        const context = sending.get(xhr)?.context;
        if (context && xhr.readyState > xhr.OPENED) resume(context);
        if (xhr.readyState === xhr.DONE && xhr.status) end(xhr, "");
      });
    }
    for (const type of ["error", "timeout"]) listen(xhr, type, () => end(xhr, "failed"));
    listen(xhr, "loadend", () => xhr.readyState !== xhr.OPENED && end(xhr, "failed"));
  });
  intercept(XMLHttpRequest.prototype, "abort", (abort, _, xhr) => {
    end(xhr, ABORTED);
    return abort();
  });
  intercept(XMLHttpRequest.prototype, "open", (open, args, xhr) => {
    end(xhr, ABORTED);
    opened.set(xhr, args);
    return open(...args);
  });
  intercept(XMLHttpRequest.prototype, "send", (send, args, xhr) => {
    if (xhr.readyState !== xhr.OPENED || sending.has(xhr)) return send(...args);
    const context = here();
    const [method, url] = opened.get(xhr) ?? [];
    const request = describe(method, url, isActor(context.cause) ? args[0] : undefined);
    sending.set(xhr, { context, ended: reportSent(request) });
    onSent(request.method, request.url);
    try {
      return send(...args);
    } catch (error) {
      end(xhr, messageOf(error));
      throw error;
    }
  });
}

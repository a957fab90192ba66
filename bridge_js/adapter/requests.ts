/** Reports the requests that a call or a gesture makes, and waits for them. */

import { type Cause, current, enter, PAGE, report } from "./causes";
import { intercept, listen, messageOf } from "./natives";
import type { RequestReport } from "./protocol";
import { followUntil } from "./tasks";

const LONGEST_BODY = 64 * 1024;
const TEXT_TYPE = /json|text\/(?!event-stream)|xml|urlencoded/;
const TOO_LONG = `[cut: longer than ${LONGEST_BODY} characters]`;

const readText = Response.prototype.text;

export function followRequests(): void {
  followFetch();
  followXmlHttp();
  intercept(Navigator.prototype, "sendBeacon", (send, args) => {
    reportRequest(current, describe("POST", args[0], args[1]));
    return send(...args);
  });
}

function reportRequest(cause: Cause, request: RequestReport): void {
  if (cause.kind === "call" || cause.kind === "gesture") {
    report({ type: "request", request }, cause.successor ?? cause);
  }
}

function describe(method: unknown, url: unknown, body: unknown): RequestReport {
  const address = URL.parse(String(url), document.baseURI)?.href ?? String(url);
  return { method: String(method).toUpperCase(), url: address, request_body: bodyText(body) };
}

/** A body is dropped rather than shortened, since half a JSON text could not be searched for secret keys. */
function bodyText(body: unknown): string | undefined {
  if (body === undefined || body === null) return undefined;
  if (body instanceof FormData) {
    const fields = [...body].map(([name, value]) => [name, typeof value === "string" ? value : value.name]);
    return bodyText(new URLSearchParams(fields));
  }
  if (typeof body !== "string" && !(body instanceof URLSearchParams)) return "[binary]";
  return String(body).length > LONGEST_BODY ? TOO_LONG : String(body);
}

/** The same promise, but the cause waits for it and is current again when it settles. */
function follow<T>(promise: Promise<T>): Promise<T> {
  const cause = current;
  const release = cause.hold();
  return promise.finally(() => {
    enter(cause);
    release();
  });
}

function followFetch(): void {
  intercept(window, "fetch", (fetch, args) => {
    const cause = current;
    if (cause === PAGE || cause.kind === "load") return follow(fetch(...args));
    const [resource, options] = args;
    const given = resource instanceof Request ? resource : undefined;
    const request = describe(
      options?.method ?? given?.method ?? "GET",
      given?.url ?? resource,
      options?.body,
    );
    const sent = given?.body && !given.bodyUsed && !options?.body ? given.clone().text() : undefined;
    const response: Promise<Response> = fetch(...args);
    const release = cause.hold();
    complete(request, sent, response).then(() => {
      reportRequest(cause, request);
      release();
    });
    return follow(response);
  });
  for (const reader of ["json", "text", "arrayBuffer", "blob", "formData", "bytes"]) {
    intercept(Response.prototype, reader, (read) => follow(read()));
  }
}

async function complete(
  request: RequestReport,
  sent: Promise<string> | undefined,
  pending: Promise<Response>,
): Promise<void> {
  try {
    const response = await pending;
    request.status = response.status;
    if (TEXT_TYPE.test(response.headers.get("content-type") ?? "")) {
      const tooLong = Number(response.headers.get("content-length")) > LONGEST_BODY;
      request.response_body = tooLong ? TOO_LONG : bodyText(await readText.call(response.clone()));
    }
    request.request_body ??= bodyText(await sent);
  } catch (error) {
    request.error = messageOf(error);
  }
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
    const request = describe(method, url, args[0]);
    const sentAs = opened.get(xhr);
    listen(xhr, "readystatechange", () => opened.get(xhr) === sentAs && enter(cause));
    listen(xhr, "loadend", () => {
      if (opened.get(xhr) !== sentAs) return;
      const body = xhr.responseType === "json" ? JSON.stringify(xhr.response) : xhr.response;
      const ending = xhr.status ? { status: xhr.status, response_body: bodyText(body) } : { error: "failed" };
      reportRequest(cause, { ...request, ...ending });
    });
    followUntil(xhr, "loadend");
    return send(...args);
  });
}

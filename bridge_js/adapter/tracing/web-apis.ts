/** Follows a cause through the browser's other asynchronous functions: bodies, databases, crypto and the like. */

import { here, resume } from "../causes";
import { intercept, listen, now, onConstruct } from "../natives";
import { awaiting, follow, followUntil, preceded } from "./follow";

const READERS = "json text arrayBuffer blob formData bytes";
// Each class, with what its work is called and its methods that return a promise.
const PROMISES: Record<string, [what: string, methods: string]> = {
  Blob: ["the reading of a file", READERS],
  Cache: ["a cache", "match matchAll add addAll put delete keys"],
  CacheStorage: ["a cache", "match has open delete keys"],
  Clipboard: ["the clipboard", "read readText write writeText"],
  CookieStore: ["the cookie store", "get getAll set delete"],
  HTMLImageElement: ["an image", "decode"],
  ReadableStreamDefaultReader: ["a stream", "read"],
  Scheduler: ["a scheduled task", "yield"],
  SubtleCrypto: [
    "a cryptographic operation",
    "encrypt decrypt sign verify digest generateKey deriveKey deriveBits importKey exportKey",
  ],
};

export function followWebApis(): void {
  for (const reader of READERS.split(" ")) {
    intercept(Response.prototype, reader, (read) => follow(read(), { what: "the body of a response" }));
  }
  for (const [name, [what, methods]] of Object.entries(PROMISES)) {
    for (const method of methods.split(" ")) {
      intercept(prototypeOf(name), method, (start, args) => follow(start(...args), { what, slow: true }));
    }
  }
  intercept(prototypeOf("Scheduler"), "postTask", (post, [task, options]) => {
    const context = here();
    const work = { what: "a scheduled task", slow: true, due: now() + (Number(options?.delay) || 0) };
    const posted = post(
      preceded(task, () => resume(context)),
      options,
    );
    return follow(posted, work);
  });
  intercept(HTMLCanvasElement.prototype, "toBlob", (encode, [callback, ...rest]) => {
    const done = awaiting({ what: "an image", slow: true });
    try {
      return encode(preceded(callback, done), ...rest);
    } catch (error) {
      done();
      throw error;
    }
  });
  followFileReaders();
  followDatabases();
  followLocks();
}

function prototypeOf(name: string): object {
  return Reflect.get(window, name)?.prototype ?? {};
}

function followFileReaders(): void {
  const reading = new WeakMap<FileReader, () => void>();
  onConstruct("FileReader", (reader: FileReader) => {
    for (const type of ["load", "error", "abort"]) listen(reader, type, () => reading.get(reader)?.());
  });
  for (const method of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    intercept(FileReader.prototype, method, (read, args, reader) => {
      read(...args);
      reading.set(reader, awaiting({ what: "the reading of a file", slow: true }));
    });
  }
}

/** Only getting and freeing a lock are waited for, since a tab that leads the others keeps one for good. */
function followLocks(): void {
  intercept(prototypeOf("LockManager"), "request", (request, args) => {
    const callback = args.at(-1);
    if (typeof callback !== "function") return request(...args);
    const [context, work] = [here(), { what: "a lock", slow: true }];
    let arrived = awaiting(work, context);
    let isOver = false;
    const granted = async (lock: Lock | null) => {
      arrived();
      try {
        return await callback(lock);
      } finally {
        // A lock that was stolen has ended already.
        if (!isOver) arrived = awaiting(work, context);
      }
    };
    return request(...args.slice(0, -1), granted).finally(() => {
      isOver = true;
      arrived();
    });
  });
}

function followDatabases(): void {
  intercept(IDBFactory.prototype, "open", (open, args) => {
    const request: IDBOpenDBRequest = open(...args);
    followUntil(request, ["success", "error", "blocked"], { what: "the opening of a database", slow: true });
    return request;
  });
  intercept(IDBDatabase.prototype, "transaction", (open, args) => {
    const transaction: IDBTransaction = open(...args);
    const context = here();
    listen(transaction, "success", () => resume(context));
    followUntil(transaction, ["complete", "abort"], { what: "a database transaction" });
    return transaction;
  });
}

/**
 * Holds each WebSocket message until the inspector has judged it, since the browser cannot. It goes into
 * documents, beneath the adapter, and into workers. Until `ask` is set it does nothing.
 */
(() => {
  const KEY = Symbol.for("webmcp-inspector.gate");
  if (globalThis[KEY] || !globalThis.WebSocket) return;
  // biome-ignore lint/suspicious/noShadowRestrictedNames: a page may replace any of these later
  const { Promise, Proxy, Reflect, ArrayBuffer, Blob, Uint8Array } = globalThis;
  // bridge_js/adapter/network-gate.ts describes the fields.
  const gate = { hasRules: false, isWatched: false, ask: undefined, verdict: undefined };
  Object.defineProperty(globalThis, KEY, { value: gate });
  const queues = new WeakMap();
  const LONGEST_SHOWN = 4096;

  const wrap = (name, apply) => {
    WebSocket.prototype[name] = new Proxy(WebSocket.prototype[name], { apply });
  };
  const enqueue = (socket, work) => {
    const done = Promise.resolve(queues.get(socket)).then(work);
    const forget = () => queues.get(socket) === last && queues.delete(socket);
    const last = done.then(forget, forget);
    queues.set(socket, last);
    return done;
  };
  // The page may use its buffer again as soon as `send` returns.
  const copyOf = (data) => {
    if (ArrayBuffer.isView(data))
      return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    return data instanceof ArrayBuffer
      ? new Uint8Array(data).slice()
      : data instanceof Blob
        ? data
        : `${data}`;
  };

  wrap("send", (send, socket, args) => {
    gate.verdict = undefined;
    const isHeld = (gate.ask || queues.has(socket)) && socket.readyState === socket.OPEN && args.length > 0;
    if (!isHeld) return Reflect.apply(send, socket, args);
    const data = copyOf(args[0]);
    const message = { url: socket.url, protocol: socket.protocol, watched: gate.isWatched };
    if (typeof data === "string") message.text = data.toWellFormed();
    else if (data.length <= LONGEST_SHOWN) message.bytes = [...data];
    const asked = gate.ask ? (async () => gate.ask(message))().catch(() => true) : false;
    gate.verdict = enqueue(socket, async () => {
      const isStopped = await asked;
      if (!isStopped) Reflect.apply(send, socket, [data]);
      return isStopped;
    });
  });
  wrap("close", (close, socket, args) => {
    if (!queues.has(socket)) return Reflect.apply(close, socket, args);
    enqueue(socket, () => Reflect.apply(close, socket, args));
  });
})();

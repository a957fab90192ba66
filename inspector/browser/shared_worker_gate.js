/**
 * Holds the requests of a shared worker that was running before the first rule. The browser cannot hold
 * them, since it never makes such a worker's loaders anew.
 */
(() => {
  const gate = globalThis[Symbol.for("webmcp-inspector.gate")];
  if (gate.holdsRequests) return;
  gate.holdsRequests = true;
  const judge = async (request) => {
    const text = await request.clone().text();
    const type = request.headers.get("content-type") ?? "";
    return gate.relay?.({ method: request.method, url: request.url, text, type });
  };

  globalThis.fetch = new Proxy(fetch, {
    async apply(fetch, self, args) {
      const request = new Request(...args);
      const stub = await judge(request);
      if (!stub) return Reflect.apply(fetch, self, [request]);
      if (!stub.status) throw new TypeError("Failed to fetch");
      const init = { status: stub.status };
      return typeof stub.body === "string" || stub.body === null
        ? new Response(stub.body, init)
        : Response.json(stub.body, init);
    },
  });

  const { prototype } = XMLHttpRequest;
  const { open, send } = prototype;
  const opened = new WeakMap();
  prototype.open = function (...args) {
    opened.set(this, args);
    open.apply(this, args);
  };
  // Such a request cannot be given an answer, so one that a rule takes is cut.
  prototype.send = function (body) {
    if (!gate.relay) return send.call(this, body);
    const [method, url, isAsync = true] = opened.get(this) ?? [];
    const reads = /^(GET|HEAD)$/i.test(method);
    const cut = () => {
      open.call(this, "GET", "blob:cut", isAsync);
      send.call(this);
    };
    // One that blocks cannot wait for the verdict.
    if (!isAsync) return reads ? send.call(this, body) : cut();
    const request = new Request(url, { method, body: reads ? null : body });
    judge(request).then((stub) => (stub ? cut() : send.call(this, body)));
  };
})();

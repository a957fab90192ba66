// Each change names its true cause: a step's are under `marks` by the step's label, the page's own under `own`.
const background = JSON.parse(decodeURIComponent(location.search.slice(1)));
const model = { marks: {}, own: {} };
window.model = model;
const $ = (selector) => document.querySelector(selector);
const add = (parent, id) => $(parent).appendChild(Object.assign(document.createElement("p"), { id }));

function mark(label) {
  model.marks[label] = true;
  add("#marks", label).textContent = "done";
}

function tick(name) {
  model.own[name] = (model.own[name] ?? 0) + 1;
  ($(`#own_${name}`) ?? add("#own", `own_${name}`)).textContent = model.own[name];
}

const waiting = new Map();
window.arrive = (key) => waiting.get(key)();
function keyFor(next) {
  const key = `k${waiting.size}`;
  waiting.set(key, next);
  return key;
}

const ticks = (name) => (background.includes(name) ? "ticks" : "");
const onMessage = (name) => (event) => {
  const message = typeof event.data === "string" ? JSON.parse(event.data) : event.data;
  if (message.key) window.arrive(message.key);
  else if (message.type !== "ack") tick(`${name}_${message.type}`);
};
const page = Math.random();
const socket = new WebSocket(`ws://${location.host}/socket?${ticks("socket")}`);
const stream = new EventSource(`/events?page=${page}&${ticks("stream")}`);
const workerCode = `
  const serve = (port) => port.onmessage = ({data, ports}) =>
    ports[0] ? serve(ports[0]) : setTimeout(() => port.postMessage({type: "done", key: data.key}), data.ms);
  serve(self);
  postMessage({type: "ready"});
  if (${background.includes("worker")}) setInterval(() => postMessage({type: "tick"}), 80);`;
const worker = new Worker(URL.createObjectURL(new Blob([workerCode])));
const { port1, port2 } = new MessageChannel();
worker.postMessage({ type: "port" }, [port2]);
for (const [name, source] of Object.entries({ socket, stream, worker, port1 }))
  source.onmessage = onMessage(name);
const opening = indexedDB.open("rows");
opening.onupgradeneeded = () => opening.result.createObjectStore("rows", { autoIncrement: true });

function box(style) {
  const element = document.body.appendChild(
    Object.assign(document.createElement("div"), { className: "box" }),
  );
  element.style.cssText = style;
  return element;
}

const scriptUrl = (ms, code) => `/script?ms=${ms}&code=${encodeURIComponent(code)}`;
const send = (type, replies) => socket.send(JSON.stringify({ type, replies }));

// Each calls `next` about `ms` later.
const MECHANISMS = {
  timer: (ms, next) => setTimeout(next, ms),
  interval(ms, next) {
    let left = 3;
    const id = setInterval(() => --left || next(clearInterval(id)), ms / 3);
  },
  frames(ms, next) {
    const end = performance.now() + ms;
    const frame = (time) => (time < end ? requestAnimationFrame(frame) : next());
    requestAnimationFrame(frame);
  },
  fetch: async (ms, next) => next(await (await fetch(`/echo?ms=${ms}`)).json()),
  xhr(ms, next) {
    const request = Object.assign(new XMLHttpRequest(), { onload: next });
    request.open("GET", `/echo?ms=${ms}`);
    request.send();
  },
  socket: (ms, next) => send("work", [[ms, { type: "done", key: keyFor(next) }]]),
  stream: (ms, next) =>
    fetch(`/publish?page=${page}&ms=${ms}`, {
      method: "POST",
      body: JSON.stringify({ type: "done", key: keyFor(next) }),
    }),
  worker: (ms, next) => worker.postMessage({ type: "work", ms, key: keyFor(next) }),
  port: (ms, next) => port1.postMessage({ type: "work", ms, key: keyFor(next) }),
  channel(_, next) {
    const channel = new MessageChannel();
    channel.port1.onmessage = next;
    channel.port2.postMessage(1);
  },
  import: (ms, next) => import(scriptUrl(ms, `export default "${keyFor()}"`)).then(next),
  nested_import: (ms, next) =>
    import(scriptUrl(ms / 2, `import "${scriptUrl(ms / 2, `export default "${keyFor()}"`)}"`)).then(next),
  script: (ms, next) =>
    document.head.append(
      Object.assign(document.createElement("script"), { src: scriptUrl(ms, `arrive("${keyFor(next)}")`) }),
    ),
  view_transition: (_, next) => document.startViewTransition(next).ready.catch(() => {}),
  css_animation: (ms, next) => box(`animation: fade ${ms + 20}ms`).addEventListener("animationend", next),
  css_transition(ms, next) {
    const element = box(`transition: width ${ms + 20}ms`);
    element.addEventListener("transitionend", next);
    element.style.width = `${element.offsetWidth + 9}px`;
  },
  script_animation: (ms, next) =>
    box("")
      .animate({ opacity: 0 }, ms + 20)
      .finished.then(next),
  database(_, next) {
    opening.result.transaction("rows", "readwrite").objectStore("rows").add({}).onsuccess = next;
  },
  crypto: (_, next) => crypto.subtle.digest("SHA-256", new Uint8Array(1e5)).then(next),
  file(_, next) {
    Object.assign(new FileReader(), { onload: next }).readAsText(new Blob(["text"]));
  },
  idle: (_, next) => requestIdleCallback(next, { timeout: 100 }),
};

const BACKGROUND = {
  clock: () => setInterval(() => tick("clock"), 70),
  async poll() {
    await fetch("/echo?ms=15");
    tick("poll");
    setTimeout(BACKGROUND.poll, 60);
  },
  frames: () => requestAnimationFrame(() => BACKGROUND.frames(tick("frames"))),
  spinner: () =>
    box("animation: fade 150ms infinite").addEventListener("animationiteration", () => tick("spin")),
  heartbeat: () => setInterval(() => send("ping", [[10, { type: "pong" }]]), 110),
};

function run({ label, chain }) {
  const link = (index, done) => {
    if (index === chain.length) return done(mark(label));
    const [name, ms] = chain[index];
    MECHANISMS[name](ms, () => link(index + 1, done));
  };
  return new Promise((done) => link(0, done));
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const once = (source, type) =>
  new Promise((resolve) => source.addEventListener(type, resolve, { once: true }));
const tool = (name, execute) => document.modelContext.registerTool({ name, description: name, execute });

async function start() {
  await Promise.all([
    once(socket, "open"),
    once(stream, "open"),
    once(worker, "message"),
    once(opening, "success"),
  ]);
  for (const name of background) BACKGROUND[name]?.();
  // What a push looks like can be learned only from one that has come.
  const pushes = {
    socket: "socket_tick",
    stream: "stream_tick",
    worker: "worker_tick",
    heartbeat: "socket_pong",
  };
  while (background.some((name) => pushes[name] && !(model.own[pushes[name]] > 2))) await pause(20);
  tool("run", (plan) => (plan.awaits ? run(plan) : void run(plan)));
  tool("arm", (plan) => void Object.assign($("#go"), { onclick: () => run(plan) }));
  tool("wait", ({ ms }) => pause(ms));
  const AsyncFunction = start.constructor;
  tool("script", ({ code }) =>
    new AsyncFunction("mark", "tick", "send", "pause", "box", code)(mark, tick, send, pause, box),
  );
}
start();

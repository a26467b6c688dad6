// The owner's side of a worker. A worker works in *turns*: one as it starts, and one for each
// envelope that its *link* sends it. What it has to say in a turn waits here until the stepper
// hears it, so how fast the worker was makes no difference. in-worker.js is the other side.

const WORKER_MARK = "fogbox-worker";
const WORKER_ROUNDS = 16;
// A thread that shares memory may be waiting for another, so ticks wait for it only this long.
const THREAD_PATIENCE = 500;
const NativeWorker = window.Worker;
const { postMessage: postToWorker, terminate: endWorker } = NativeWorker?.prototype ?? {};
const { createObjectURL, revokeObjectURL } = URL;

world.links ??= new WeakMap();
world.blobs ??= new Map();
world.sharedWorkers ??= new Map();

const isShared = (value) =>
  Object.prototype.toString.call(value) === "[object SharedArrayBuffer]";

/** Whether there is shared memory near the top of a message. */
function sharesMemory(message) {
  const values = [message];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!value || typeof value !== "object") continue;
    const isView = ArrayBuffer.isView(value) || value instanceof WebAssembly.Memory;
    if (isShared(isView ? value.buffer : value)) return true;
    if (isView || values.length > 256) continue;
    values.push(...(Array.isArray(value) ? value : Object.values(value)).slice(0, 64));
  }
  return false;
}

function envelopeOf(data, options) {
  const transfer = transferredIn(options);
  return { data, transfer, ports: describePorts(transfer), shares: sharesMemory(data) };
}

/** Act on an envelope from another thread. Its message, if it has one, is for `target`. */
function openEnvelope(envelope, from, target) {
  if (envelope.to) return passNotice(envelope, from);
  if (envelope.released) return passRelease(envelope);
  if ("channel" in envelope) return passBroadcast(envelope, from);
  if (!envelope.transfer) return;
  routePorts(envelope.ports, from);
  const { data, transfer, ports, type } = envelope;
  dispatchMessage(target, data, transfer.filter(isPort), ports, type);
}

/** The address of a script that runs Fogbox's own before the game's, and what to free after. */
function prefaced(url, type) {
  const marked = (address, what) => `${address}${address.includes("?") ? "&" : "?"}${WORKER_MARK}=${what}`;
  // The gateway answers at the script's own path, against which the worker resolves its addresses.
  if (url.protocol === "http:") return [marked(url.href.split("#")[0], type)];
  // The game may revoke its address at once.
  const blob = world.blobs.get(url.href);
  const source = blob && createObjectURL(new Blob([blob], { type: "text/javascript" }));
  const runtime = marked(`${config.origin}/`, "runtime");
  const scripts = [runtime, source ?? url.href].map((each) => native.stringify(each));
  const text = scripts.map((each) => (type === "module" ? `import ${each};` : `importScripts(${each});`));
  return [createObjectURL(new Blob(text, { type: "text/javascript" })), source];
}

function startWorker(construct, url, options, isSharedWorker) {
  const number = (frame.workerCount = (frame.workerCount ?? 0) + 1);
  const addresses = prefaced(url, options?.type === "module" ? "module" : "classic");
  const settings = {
    ...config,
    key: null,
    stream: (Math.imul(stream ^ 0x51ed27, 0x01000193) + number) | 0,
    worker: { name: String(options?.name ?? ""), url: url.href, isSharedWorker },
    name: `${world.name ?? ""}/w${(world.workerCount = (world.workerCount ?? 0) + 1)}`,
    tick: world.tick,
    now: world.now,
    draws: world.draws,
  };
  const { type, credentials } = options ?? {};
  const worker = construct([addresses[0], { type, credentials, name: native.stringify(settings) }]);
  const link = { worker, frame, reports: [], sent: 0, heard: 0, ended: 0, due: Infinity, addresses };
  link.send = (envelope) => {
    if (!world.workers.has(link)) return;
    if (envelope.transfer) routePorts(envelope.ports, null, link);
    link.shares ||= envelope.shares;
    if (link.shares) unstepped("shared memory");
    // An adapter that asks a worker must be answered while time stands still.
    const isDirect = world.unheld > 0;
    const turn = { tick: world.tick, now: world.now, drawn: world.draws.seed, isDirect };
    postToWorker.call(worker, { ...envelope, turn }, envelope.transfer ?? []);
    link.sent++;
    world.onWork?.();
  };
  listenToWorker(link);
  world.links.set(worker, link);
  world.workers.add(link);
  link.send({});
  return link;
}

function listenToWorker(link) {
  const receive = (report) => {
    if (report.isEnd) link.ended++;
    if (report.isBlocked) link.isLoose = true;
    link.shares ||= report.shares;
    if (report.isBusy) link.hasMoved = true;
    else if (report.isDirect && !world.owner) openEnvelope(report, link, link.worker);
    else link.reports.push(report);
    link.wake?.();
  };
  link.worker.addEventListener("message", (event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    receive(event.data);
  });
  link.worker.addEventListener("error", (event) => {
    if (!event.isTrusted) return;
    // A worker that has started reports its errors itself, each in its place among its messages.
    event.stopImmediatePropagation();
    event.preventDefault();
    if (!(event instanceof ErrorEvent)) receive({ isEnd: true, isClosed: true, hasFailed: true });
  });
}

function closeLink(link) {
  world.workers.delete(link);
  link.reports.length = 0;
  for (const address of link.addresses) if (address) revokeObjectURL(address);
  endWorker.call(link.worker);
}

function hearReport(link, report) {
  const { worker } = link;
  if (link.shares) unstepped("shared memory");
  if (report.error) {
    const event = () => new ErrorEvent("error", { ...report.error, cancelable: true });
    if (worker.dispatchEvent(event())) link.frame.window.dispatchEvent(event());
  } else if (report.isStirred) {
    unstepped("worker");
    link.due = 0;
  } else if (report.isEnd) {
    link.heard++;
    link.due = report.due;
    world.draws.seed += report.drawn ?? 0;
    for (const kind of ["unstepped", "blocked"]) {
      for (const note of report.notes?.[kind] ?? []) world.notes[kind].add(note);
    }
    if (report.isClosed) closeLink(link);
    if (report.hasFailed) (link.stands ?? worker).dispatchEvent(new Event("error"));
  } else {
    openEnvelope(report, link, worker);
  }
}

/** Wait until the worker has ended that many turns. The host judges whether it has hung. */
async function awaitTurns(link, turns, request) {
  const began = native.now();
  let askedAt = began;
  const isOver = () => link.ended >= turns || link.reports.at(-1)?.isClosed;
  while (!isOver() && !link.isLoose) {
    await new native.Promise((wake) => {
      const timer = native.setTimeout(wake, 50);
      link.wake = () => (native.clearTimeout(timer), wake());
    });
    if (link.shares && native.now() - began > THREAD_PATIENCE) link.isLoose = true;
    if (native.now() - askedAt < BREATH) continue;
    const busy = [...world.workers].filter((each) => each.ended < each.sent).length;
    await request(link.hasMoved ? "breathe" : `computing ${busy}`);
    [link.hasMoved, askedAt] = [false, native.now()];
  }
  if (askedAt !== began) await request("breathe");
}

/** Give each worker the turn that is due to it, and hear them out, in the order of their making. */
async function hearWorkers({ call, request, catchUp }) {
  for (const link of world.workers) {
    if (!link.frame.isLive()) closeLink(link);
    else if (link.due <= world.now + 1e-6 && link.heard === link.sent) link.send({});
  }
  const hasNews = (link) => link.reports.length || (link.heard < link.sent && !link.isLoose);
  for (let round = 0; round < WORKER_ROUNDS; round++) {
    const turns = [...world.workers].filter(hasNews).map((link) => [link, link.sent]);
    if (!turns.length) return;
    for (const [link, sent] of turns) {
      if (world.workers.has(link)) await awaitTurns(link, sent, request);
      // What it says in a later turn may or may not be here yet.
      const isDue = () => link.heard < sent || link.heard === link.sent;
      for (let left = link.reports.length; left > 0 && link.reports.length && isDue(); left--) {
        const report = link.reports.shift();
        if (report.isEnd && !report.hasFailed) hearReport(link, report);
        else await call(link.frame, () => hearReport(link, report));
      }
      if (link.heard === link.sent) link.isLoose = false;
    }
    await catchUp();
  }
}

/** The game time at which a worker next has something to do. */
const workersDue = () =>
  Math.min(...[...world.workers].map((link) => (link.heard < link.sent ? 0 : link.due)));

/** The script's address, or null if the browser is going to refuse it. */
function scriptUrl(args) {
  const url = args.length ? URL.parse(args[0], window.document?.baseURI ?? location.href) : null;
  return url?.protocol === "data:" || url?.origin === config.origin ? url : null;
}

/** Only one page is ever open, so a shared worker is a dedicated one that each client connects to. */
function connectSharedWorker(url, given) {
  const options = typeof given === "object" ? given : { name: given };
  const key = `${url} ${options?.name ?? ""}`;
  if (!world.workers.has(world.sharedWorkers.get(key))) {
    const construct = (args) => new NativeWorker(...args);
    world.sharedWorkers.set(key, startWorker(construct, url, options, true));
  }
  const link = world.sharedWorkers.get(key);
  const { port1, port2 } = new MessageChannel();
  const client = Object.setPrototypeOf(new EventTarget(), SharedWorker.prototype);
  const onerror = { value: null, writable: true };
  Object.defineProperties(client, { port: { value: port1 }, onerror });
  client.addEventListener("error", (event) => client.onerror?.(event));
  link.stands ??= client;
  link.send({ ...envelopeOf("", [port2]), type: "connect" });
  return client;
}

function stepWorkers() {
  wrap(URL, "createObjectURL", (original, _, [blob]) => {
    const address = original();
    world.blobs.set(address, blob);
    return address;
  });
  wrap(URL, "revokeObjectURL", (original, _, [address]) => {
    world.blobs.delete(String(address));
    original();
  });
  wrapClass("Worker", (construct, args) => {
    const url = scriptUrl(args);
    return url ? startWorker(construct, url, args[1], false).worker : construct();
  });
  wrapClass("SharedWorker", (construct, args) => {
    const url = scriptUrl(args);
    return url ? connectSharedWorker(url, args[1]) : construct();
  });
  wrap(NativeWorker?.prototype, "postMessage", (original, worker, [data, options]) => {
    const link = world.links.get(worker);
    return link ? link.send(envelopeOf(data, options)) : original();
  });
  wrap(NativeWorker?.prototype, "terminate", (original, worker) =>
    world.links.has(worker) ? closeLink(world.links.get(worker)) : original(),
  );
}

if (stepped && !hasReleasedRules) stepWorkers();
// The browser is started with shared memory. Engines look at this flag before they use it.
if (hasReleasedRules) delete window.SharedArrayBuffer;
else defineGetter(window, "crossOriginIsolated", () => true);

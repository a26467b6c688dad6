// A worker's side of its link: see workers.js. It has a stepper of its own, which its turns drive.

const postToOwner = postMessage.bind(self);
const envelopes = [];
const errors = [];
// The script's first run counts as part of the first turn.
let turn = {};
let isTakingTurns = false;
let drawnBefore = world.draws.seed;

function tellBusy() {
  if (native.now() - clock.toldAt < BREATH / 4) return;
  clock.toldAt = native.now();
  postToOwner({ isBusy: true });
}

/** An error is reported once the worker's own listeners have had their say. */
function reportErrors() {
  for (const { defaultPrevented, message, filename, lineno, colno } of errors.splice(0)) {
    if (!defaultPrevented) postToOwner({ error: { message, filename, lineno, colno } });
  }
}

// Work outside any turn follows something that ticks cannot wait for, such as `import()`.
world.onWork = () => {
  if (turn || world.isStirred) return;
  world.isStirred = true;
  postToOwner({ isStirred: true });
};

world.owner.send = (envelope) => {
  world.onWork();
  if (!errors.at(-1)?.eventPhase) reportErrors();
  if (envelope.transfer) routePorts(envelope.ports, null, world.owner);
  world.owner.shares ||= envelope.shares;
  postToOwner({ ...envelope, isDirect: turn?.isDirect }, envelope.transfer ?? []);
};

// A worker has no host to ask. A break between two tasks only shows its owner that it has not hung.
const stepper = createStepper(async (request) => request === "breathe" && tellBusy());

function nextDue() {
  let due = Math.min(workersDue(), frame.callbacks.size ? (world.tick + 1) * TICK : Infinity);
  for (const timer of world.timers.values()) due = Math.min(due, timer.due);
  return world.transfers.length ? 0 : due;
}

async function takeTurn(envelope) {
  ({ turn } = envelope);
  world.isStirred = false;
  world.owner.shares ||= envelope.shares;
  clock.turnBegan = native.now();
  // Draws are numbered on from the owner's, so that an audit can tell each apart.
  const drawn = world.draws.seed - drawnBefore;
  world.draws.seed = turn.drawn;
  if (turn.tick > world.tick) {
    world.tick = turn.tick - 1;
    await stepper.tick();
  }
  world.now = Math.max(world.now, turn.now);
  // A new request may bring a deadline by the owner's clock.
  if ((envelope.transfer || envelope.to) && clock.at !== world.now && !world.owner.shares) {
    clock.latest = 0;
  }
  if (!world.isClosing) openEnvelope(envelope, world.owner, self);
  await stepper.begin();
  reportErrors();
  const notes = { unstepped: [...world.notes.unstepped], blocked: [...world.notes.blocked] };
  const end = { isEnd: true, isClosed: world.isClosing, due: nextDue(), notes };
  postToOwner({ ...end, drawn: drawn + world.draws.seed - turn.drawn });
  [turn, drawnBefore] = [null, world.draws.seed];
}

intercept("message", async (event) => {
  event.stopImmediatePropagation();
  envelopes.push(event.data);
  if (isTakingTurns) return;
  isTakingTurns = true;
  while (envelopes.length) await takeTurn(envelopes.shift());
  isTakingTurns = false;
});
addEventListener("error", (event) => (errors.push(event), world.onWork()));

self.postMessage = (data, options) => world.owner.send(envelopeOf(data, options));
self.close = () => void ((world.isClosing = true), world.onWork());

wrap(Atomics, "wait", (original, _, [array, index, value, timeout = Infinity]) => {
  if (world.owner.shares || timeout === Infinity) {
    postToOwner({ isBlocked: true, shares: true });
    return original();
  }
  // Nobody else has this memory, so the worker is only sleeping.
  const outcome = original([array, index, value, 0]);
  if (outcome === "timed-out") clock.latest = world.readClock() + Math.max(0, timeout);
  return outcome;
});

const ownUrl = new URL(config.worker.url);
for (const part of ["href", "protocol", "pathname", "search", "hash"]) {
  defineGetter(WorkerLocation.prototype, part, () => ownUrl[part]);
}
WorkerLocation.prototype.toString = () => ownUrl.href;
self.name = config.worker.name;
defineGetter(WorkerNavigator.prototype, "hardwareConcurrency", () => 4);
defineGetter(WorkerNavigator.prototype, "deviceMemory", () => 8);
for (const name of Object.keys(console)) {
  if (typeof console[name] === "function" && name !== "createTask") console[name] = () => {};
}

if (config.worker.isSharedWorker) {
  self.SharedWorkerGlobalScope = DedicatedWorkerGlobalScope;
  delete self.DedicatedWorkerGlobalScope;
  delete self.postMessage;
  self.onconnect = null;
  addEventListener("connect", (event) => self.onconnect?.(event));
}

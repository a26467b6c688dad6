// Runs the ticks, in the top frame. `ask(request)` hands control to the host for what only it
// can do, and comes back when that is done.

const TICK = 1000 / 60;
// Bounds on chains of work that take no game time. What is left goes on in the next tick.
const TRANSFER_ROUNDS = 8;
const MESSAGE_ROUNDS = 100;
// The host hears from the page at least this often, and so can tell long work from a hang.
const BREATH = 200;

function createStepper(ask) {
  let breathedAt = native.now();

  async function request(what) {
    await ask(what);
    breathedAt = native.now();
  }

  async function breathe() {
    if (native.now() - breathedAt > BREATH) await request("breathe");
  }

  /** Let promises, and the tasks that the browser has queued so far, run. */
  async function flush() {
    for (let round = 0, seen = -1; seen !== world.messages && round < MESSAGE_ROUNDS; round++) {
      seen = world.messages;
      await native.postTask(() => {});
    }
    world.sample();
  }

  async function call(owner, callback, depth = 0) {
    world.timerDepth = depth;
    try {
      callback();
    } catch (error) {
      owner.window.reportError(error);
    }
    world.sample();
    await flush();
    world.timerDepth = 0;
    await breathe();
  }

  function liveFrames() {
    for (const each of world.frames) if (!each.isLive()) world.frames.delete(each);
    return [...world.frames];
  }

  async function waitForTransfer(transfer) {
    const deadline = native.now() + (transfer.patience ?? config.patience);
    while (!transfer.isOver() && !transfer.isLate) {
      await new native.Promise((wake) => native.setTimeout((transfer.wake = wake), 5));
      transfer.isLate = native.now() > deadline;
      await breathe();
    }
    if (transfer.isOver()) {
      transfer.onDelivery?.();
      return true;
    }
    transfer.onLate?.();
    transfer.goOn?.();
    return false;
  }

  async function deliverTransfers() {
    for (let round = 0; round < TRANSFER_ROUNDS && world.transfers.length; round++) {
      const late = [];
      for (const transfer of world.transfers.splice(0)) {
        if (await waitForTransfer(transfer)) await call(frame, transfer.deliver);
        else late.push(transfer);
      }
      if (late.length) unstepped("slow request");
      world.transfers.unshift(...late);
    }
  }

  function nextTimer(until) {
    let next = null;
    for (const timer of world.timers.values()) {
      if (timer.due <= until + 1e-6 && (!next || timer.due < next.due - 1e-6)) next = timer;
    }
    return next;
  }

  async function runTimers(until) {
    for (let timer; (timer = nextTimer(until)); ) {
      world.timers.delete(timer.id);
      if (!timer.frame.isLive()) continue;
      world.now = Math.max(world.now, Math.min(timer.due, until));
      world.timerDepth = timer.depth;
      if (timer.repeats) arm(timer);
      await call(timer.frame, timer.callback, timer.depth);
    }
  }

  async function catchUp() {
    await runTimers(world.now);
    if (world.transfers.length) {
      await deliverTransfers();
      await runTimers(world.now);
    }
  }

  /** Finish all that takes no game time. */
  async function settle() {
    for (const each of world.frames) each.startMedia?.();
    await catchUp();
    for (let round = 0; round < TRANSFER_ROUNDS && world.expectsMessages; round++) {
      world.expectsMessages = false;
      await request("messages");
      await flush();
      await deliverTransfers();
      await runTimers(world.now);
    }
    if (world.workers.size) await hearWorkers({ call, request, catchUp });
    const arrivals = liveFrames().filter((each) => each.isNew);
    if (!arrivals.length) return;
    await request("freeze");
    for (const each of arrivals) {
      each.isNew = false;
      each.rewind();
    }
  }

  async function drawFrame() {
    await request("frame");
    await flush();
  }

  async function tick() {
    const end = ((world.tick + 1) * 1000) / 60;
    await runTimers(end);
    world.now = end;
    world.tick++;
    if (world.videos?.size) await moveCopiedVideos(breathe);
    const frames = liveFrames();
    if (frames.map((each) => each.animate(TICK)).includes(true)) await drawFrame();
    for (const each of frames) {
      for (const [id, callback] of [...each.callbacks]) {
        if (each.callbacks.delete(id)) await call(each, () => callback(end));
      }
    }
    await settle();
    await breathe();
  }

  const isStill = () =>
    !world.timers.size &&
    !world.transfers.length &&
    workersDue() === Infinity &&
    liveFrames().every((each) => !each.callbacks.size && !each.isAnimating());

  return {
    tick,
    drawFrame,
    async begin() {
      breathedAt = native.now();
      await flush();
      await settle();
    },
    /** Lay the page out, so that the images and fonts that it now needs are asked for. */
    async prepareToDraw() {
      if (world.videos.size) await showVideos(breathe, drawFrame);
      for (const each of liveFrames()) {
        each.restyle();
        each.animate(0);
        each.window.document.documentElement?.getBoundingClientRect();
      }
    },
    /** Whether the game has a loop, in which it may look at the keys and buttons. */
    isLooping: () =>
      liveFrames().some((each) => each.callbacks.size) ||
      hasFastTimer() ||
      workersDue() <= world.now + 50,
    isStill,
    // A worker may be waiting for a module, of which ticks know nothing.
    isIdle: () => isStill() && !world.notes.unstepped.size && !world.workers.size,
  };
}

const hasFastTimer = () => [...world.timers.values()].some((timer) => timer.delay <= 50);

/** In real time the browser runs the game, and a tick is only a pause. */
function createRealStepper(ask) {
  const sample = () => (world.sample(), native.requestAnimationFrame(sample));
  sample();
  native.setInterval(() => world.sample(), 4);
  let due = 0;
  return {
    async tick() {
      due += TICK;
      await new native.Promise((wake) => native.setTimeout(wake, due - native.now()));
      if (++world.tick % 12 === 0) await ask("breathe");
    },
    drawFrame: () => ask("frame"),
    begin: () => void (due = native.now()),
    prepareToDraw: frame.restyle,
    isLooping: () => true,
    isStill: () => false,
    isIdle: () => false,
  };
}

world.afterFrame ??= (done) => native.requestAnimationFrame(() => native.postTask(done));

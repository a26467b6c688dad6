// Timers and animation frames are queued here, and run by the ticks of stepper.js.

function schedule(callback, delay, repeats = false) {
  const id = ++world.lastId;
  const timer = { id, callback, delay: Math.max(0, delay | 0), repeats, frame };
  arm(timer);
  return id;
}

/** A timer for what the browser itself would do at that time, which is neither rounded nor put off. */
function scheduleAt(callback, due) {
  const id = ++world.lastId;
  world.timers.set(id, { id, callback, due, delay: Infinity, depth: 0, frame });
  return id;
}

function arm(timer) {
  // As in HTML, deeply nested timers wait 4 ms, so a chain of them cannot stop time.
  timer.depth = world.timerDepth + 1;
  timer.due = world.now + (timer.depth > 5 ? Math.max(4, timer.delay) : timer.delay);
  world.timers.delete(timer.id);
  world.timers.set(timer.id, timer);
  world.onWork?.();
}

function stepTimers() {
  const task = (handler, args) =>
    typeof handler === "function"
      ? () => handler.apply(window, args)
      : () => (0, eval)(String(handler));
  const cancel = (id) => void world.timers.delete(Number(id));
  window.setTimeout = (handler, delay, ...args) => schedule(task(handler, args), delay);
  window.setInterval = (handler, delay, ...args) => schedule(task(handler, args), delay, true);
  window.clearTimeout = window.clearInterval = window.cancelIdleCallback = cancel;

  // Time stands still within a callback, so an idle period ends by being asked about.
  window.requestIdleCallback &&= (callback) => {
    let left = 16;
    const timeRemaining = () => Math.max(0, left--);
    return schedule(() => callback({ didTimeout: false, timeRemaining }), 16);
  };

  const after = (delay) => new native.Promise((resolve) => schedule(resolve, delay));
  scheduler.yield = () => after(0);
  scheduler.postTask = async (callback, { delay, signal } = {}) => {
    await after(delay);
    signal?.throwIfAborted();
    return callback();
  };
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
    return controller.signal;
  };

  frame.callbacks = new Map();
  window.requestAnimationFrame = window.webkitRequestAnimationFrame = (callback) => {
    if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
    frame.callbacks.set(++world.lastId, callback);
    world.onWork?.();
    return world.lastId;
  };
  window.cancelAnimationFrame = window.webkitCancelAnimationFrame = (id) =>
    void frame.callbacks.delete(Number(id));
}

function stepClocks() {
  // A loop that waits for the clock to move would never end; past this many reads it moves.
  const PATIENT_READS = 200_000;
  let reads = 0;
  let readAt = -1;
  const readInPage = () => {
    if (readAt !== world.now) [readAt, reads] = [world.now, 0];
    return world.now + Math.max(0, ++reads - PATIENT_READS) / 1000;
  };
  Performance.prototype.now = elapsed = world.readClock ?? readInPage;

  const stamps = new WeakMap();
  defineGetter(Event.prototype, "timeStamp", function () {
    if (!stamps.has(this)) stamps.set(this, world.now);
    return stamps.get(this);
  });
  defineGetter(window.DocumentTimeline?.prototype, "currentTime", () => world.now);
}

function noteUnstepped() {
  const classes = { WebSocket: "websocket", EventSource: "event source" };
  if (hasReleasedRules) {
    Object.assign(classes, { Worker: "worker", SharedWorker: "worker", AudioContext: "audio" });
    const notePlaying = (media) => unstepped(media.localName);
    wrap(HTMLMediaElement.prototype, "play", (play, media) => (notePlaying(media), play()));
    intercept("play", (event) => notePlaying(event.target));
  }
  for (const [name, note] of Object.entries(classes)) {
    wrapClass(name, (construct) => (unstepped(note), construct()));
  }
}

if (stepped) {
  stepTimers();
  stepClocks();
  noteUnstepped();
}

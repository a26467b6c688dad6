// The jobs that the host runs. It keeps their runner by handle, so the page has no way to the adapter.

const ADAPTER_METHODS = "reset ready goal truth status revealed shown events solution".split(" ");
const ADAPTER_PATIENCE = 5000;
const MAX_JSON_LENGTH = 16 * 1024 * 1024;
const MAX_OUTPUT_LENGTH = 1024 * 1024;
// A `ready()` that is still false after this much game time is taken to be waiting for `reset`.
const TICKS_BEFORE_RESET = 1800;
// A `status()` that awaits a timer is asked again after that timer, so its calls would multiply.
const MAX_OPEN_SAMPLES = 4;

class Fault extends Error {}

const describe = (error) => (error?.name ? `${error.name}: ${error.message}` : String(error));

function plain(_, value) {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set || ArrayBuffer.isView(value) ? Array.from(value) : value;
}

function toJson(name, value) {
  try {
    const text = native.stringify(value, plain) ?? "null";
    if (text.length > MAX_JSON_LENGTH) throw new RangeError("more than 16 MiB");
    return text;
  } catch (error) {
    throw new Fault(`${name}() gave something that is not JSON (${describe(error)})`);
  }
}

function checkAdapter(adapter) {
  if (typeof adapter !== "object" || !adapter) {
    throw new Fault("it must be one expression that gives an object: ({truth() {}, status() {}})");
  }
  for (const name of ADAPTER_METHODS) {
    const isRequired = name === "truth" || name === "status";
    if ((isRequired || name in adapter) && typeof adapter[name] !== "function") {
      throw new Fault(`${name} must be a function`);
    }
  }
}

/** Timers and frames that are asked for from now on come in real time, until this is undone. */
function lendRealTime() {
  const [lastOfGame, began] = [world.lastId, native.now()];
  const pump = native.setInterval(() => {
    for (const [id, timer] of [...world.timers]) {
      if (id <= lastOfGame || native.now() - began < timer.delay) continue;
      if (!timer.repeats) world.timers.delete(id);
      timer.callback();
    }
    for (const [id, callback] of [...(frame.callbacks ?? [])]) {
      if (id > lastOfGame && frame.callbacks.delete(id)) callback(world.now);
    }
  }, 1);
  return () => native.clearTimeout(pump);
}

/** Await work while game time stands still. What it loads reaches it directly. */
async function outsideTime(work, complaint) {
  let timer;
  const impatience = new native.Promise((_, reject) => {
    timer = native.setTimeout(() => reject(new Fault(complaint)), ADAPTER_PATIENCE);
  });
  const takeBack = stepped ? lendRealTime() : null;
  world.unheld++;
  try {
    return await native.Promise.race([work(), impatience]);
  } finally {
    takeBack?.();
    world.unheld--;
    native.clearTimeout(timer);
  }
}

async function evaluate(script) {
  const run = async () => {
    const value = await (0, eval)(script);
    return typeof value === "string" ? value : String(native.stringify(value, plain));
  };
  const text = await outsideTime(run, "the script never finished").catch(describe);
  return text.slice(0, MAX_OUTPUT_LENGTH).toWellFormed();
}

function createRunner() {
  let adapter, answer, proceed, rewindDraws;
  const dealt = {};
  const ask = (request) =>
    new native.Promise((resolve) => {
      proceed = resolve;
      answer({ request, tick: world.tick, draws: world.draws });
    });
  const stepper = (stepped ? createStepper : createRealStepper)(ask);
  let ending = null;
  let sampling = null;
  let openSamples = 0;

  async function invoke(name, ...args) {
    try {
      return await adapter[name]?.(...args);
    } catch (error) {
      const [, line] = /fogbox-adapter:(\d+)/.exec(error?.stack) ?? [];
      throw new Fault(`${line ? `line ${line}: ` : ""}${name}() threw ${describe(error)}`);
    }
  }

  function query(name) {
    const complaint = `${name}() never answered; only ready() and reset() may wait for the game to move`;
    return adapter[name] && outsideTime(() => invoke(name), complaint);
  }

  function latch(status) {
    if (status?.done && !ending) ending = { ...status };
  }

  // In the middle of a move the state may be half built. A fault that lasts is met by `read`.
  function sample() {
    if (ending || openSamples >= MAX_OPEN_SAMPLES) return;
    world.unheld++;
    try {
      const status = adapter.status();
      if (!status?.then) return latch(status);
      openSamples++;
      sampling = status.then(latch, () => {}).then(() => openSamples--);
    } catch {
    } finally {
      world.unheld--;
    }
  }

  let loadingTicks = 0;
  let doubtAboutStart = watchStart(stepper);

  async function loadingTick() {
    // What ticks do not drive gets real time to load in.
    if (world.notes.unstepped.size) await new native.Promise((go) => native.setTimeout(go, TICK));
    loadingTicks++;
    await stepper.tick();
    await stepper.drawFrame();
    if (world.leaving) await ask("leave");
    const doubt = doubtAboutStart();
    if (doubt) await ask(doubt);
  }

  /** Let time pass until the promise settles. */
  async function outlast(promise) {
    let isSettled = false;
    const settled = () => (isSettled = true);
    promise.then(settled, settled);
    await stepper.begin();
    while (!isSettled) await loadingTick();
    return promise;
  }

  async function waitUntilReady(givesUp = () => false) {
    world.waitingFor = "ready() to be true";
    const isReady = () =>
      invoke("ready").catch((fault) => {
        world.waitingFor = `ready() to be true (${fault.message})`;
      });
    while (adapter.ready && !(await outlast(isReady()))) {
      if (givesUp()) return false;
      await loadingTick();
    }
    return true;
  }

  async function reset(seed, secret, params) {
    world.waitingFor = "reset() to finish";
    doubtAboutStart = watchStart(stepper);
    rewindDraws = markDraws();
    await resetOnce(() => outlast(invoke("reset", dealing(seed, secret, params, dealt))), loadingTick);
  }

  // Only a global expression can be given a time limit. The key keeps the page from calling this.
  Object.defineProperty(world, "glance", {
    value: (key, isFeigned) =>
      key === config.key && !isFeigned ? glance(invoke, Boolean(adapter.revealed)) : {},
  });

  const jobs = {
    /** Arrive on a page: the entry, or a later one of the same game. */
    async arrive() {
      await stepper.begin();
      await stepper.drawFrame();
      if (world.leaving) await ask("leave");
    },

    async start(seed, secret, params) {
      checkAdapter(adapter);
      // Until it has had its reset, a game may be waiting for just that.
      if (adapter.reset) doubtAboutStart = () => null;
      const givesUp = () => loadingTicks >= TICKS_BEFORE_RESET || stepper.isIdle();
      if (await waitUntilReady(adapter.reset && givesUp)) {
        await reset(seed, secret, params);
      } else {
        await reset(seed, secret, params).catch(async (fault) => {
          if (stepper.isIdle()) throw fault;
          await waitUntilReady();
          await reset(seed, secret, params);
        });
      }
      await waitUntilReady();
      await stepper.tick();
      if (world.leaving && world.resetBy) await ask("leave");
      world.resetBy = null;
      return toJson("goal", await query("goal"));
    },

    /** For the audit: `reset` once more on this page, from the same draws but for `redraw`. */
    async redeal(seed, secret, params, redraw) {
      rewindDraws(redraw);
      return jobs.start(seed, secret, params);
    },

    /** Gives the ticks that are left when the page wants to leave. */
    async advance(ticks) {
      world.sample = sample;
      world.wheel = null;
      const wasOver = ending && world.endingWasRead;
      await stepper.begin();
      for (; ticks > 0 && !world.leaving; ticks--) {
        await stepper.tick();
        if (sampling) latch(await query("status"));
        if (ending && !wasOver) ticks = 1;
      }
      if (ending) world.leaving = null;
      await stepper.prepareToDraw();
      return {
        ticks,
        isLeaving: Boolean(world.leaving),
        isLooping: stepper.isLooping(),
        isLocked: Boolean(world.lock),
      };
    },

    async read() {
      if (!ending) latch(await query("status"));
      world.endingWasRead = Boolean(ending);
      const { unstepped, blocked } = world.notes;
      // The status may be a result, which stands whatever the other two do.
      const faults = [];
      const read = async (name) => toJson(name, await query(name));
      const note = (error) => {
        if (!(error instanceof Fault)) throw error;
        faults.push(error.message);
        return "null";
      };
      return {
        status: toJson("status", ending ?? (await query("status"))),
        shown: await read("shown").catch(note),
        events: await read("events").catch(note),
        faults,
        unstepped: [...unstepped],
        blocked: [...blocked],
      };
    },

    async hiddenState() {
      return {
        truth: toJson("truth", await query("truth")),
        revealed: adapter.revealed ? toJson("revealed", await query("revealed")) : null,
      };
    },

    solution: async () => toJson("solution", await query("solution")),
    evaluate,
    wheelIsDone: async () => Boolean(world.wheel?.hasScrolled || world.wheel?.event.defaultPrevented),
    back: async () => world.goBack(),
    html: async () => document.documentElement.outerHTML.toWellFormed(),
    look: async (dx, dy, details) => world.lock?.move(dx, dy, details),
  };

  return {
    run: (name, ...args) =>
      new native.Promise((resolve) => {
        answer = resolve;
        jobs[name](...args).then(
          (value) => answer({ value, tick: world.tick, draws: world.draws }),
          (error) =>
            answer({
              ...(error instanceof Fault ? { fault: error.message } : { broken: describe(error) }),
              error: world.firstError,
            }),
        );
      }),
    resume: () =>
      new native.Promise((resolve) => {
        answer = resolve;
        proceed();
      }),
    destination() {
      const { url, key } = world.leaving;
      const heldPaths = [...world.heldPaths];
      return { url, tick: world.tick, traverses: !!key, resetBy: world.resetBy, heldPaths };
    },
    stay() {
      world.leaving?.form?.remove();
      world.leaving = null;
    },
    resetOfAdapter: () => adapter?.reset,
    remember: (...found) => remember(adapter, dealt, ...found),
    recall: (memory, secret) => recall(adapter, dealt, memory, secret),
    leave,
    adopt(given) {
      adapter = given;
      if (!config.hasJudge || typeof adapter !== "object" || !adapter) return;
      adapter.truth ??= () => null;
      adapter.status ??= () => ({});
    },
    waitingFor: () => ({
      what: world.waitingFor ?? "its requests",
      error: world.firstError,
      blocked: [...world.notes.blocked],
    }),
  };
}

// Only the host's first call gets it.
if (isTop) world.takeRunner = () => (delete world.takeRunner, createRunner());

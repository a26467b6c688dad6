// What helps a game to start: a `reset` that reloads the page, and knowing when to stop waiting.

// After this much game time with nothing under way, or after a script error, the host is asked
// whether the game has failed. Work that ticks cannot see gets a little real time too.
const STALLED_TICKS = 300;
const STALLED_FOR = 1000;
const FAILING_TICKS = 600;
const RELOAD_TICKS = 600;

/** Gives a function to call on each tick of loading. It says what to ask the host, if anything. */
function watchStart(stepper) {
  if (hasReleasedRules) return () => null;
  let [idleTicks, idleSince, ticks] = [0, 0, 0];
  return () => {
    if (!stepper.isStill()) idleTicks = 0;
    else if (!idleTicks++) idleSince = native.now();
    if (idleTicks > STALLED_TICKS && native.now() - idleSince > STALLED_FOR) return "stalled";
    return world.firstError && ++ticks > FAILING_TICKS ? "failing" : null;
  };
}

/**
 * Run the adapter's `reset`, which may reload the page once. It runs again on the new page, but a
 * `gameAPI` whose reset was the reload has had its reset.
 */
async function resetOnce(reset, loadingTick) {
  if (hasReleasedRules) return reset();
  const api = window.gameAPI;
  const own = api?.reset;
  let reloads = false;
  const note = (result) => ((reloads ||= result?.method === "reload"), result);
  function followed(...args) {
    if (config.reloadedBy === "gameAPI") return { ok: true };
    world.resetBy = "gameAPI";
    const result = own.apply(this, args);
    return result?.then ? result.then(note) : note(result);
  }
  if (typeof own === "function") Reflect.set(api, "reset", followed);
  world.resetBy = config.reloadedBy ? null : "adapter";
  try {
    await reset();
    for (let ticks = 0; reloads && ticks < RELOAD_TICKS; ticks++) await loadingTick();
    if (world.leaving) await loadingTick();
  } finally {
    if (api?.reset === followed) api.reset = own;
  }
}

addEventListener("unhandledrejection", ({ reason }) => {
  world.firstError ??= `a promise failed with ${reason?.name ? `${reason.name}: ${reason.message}` : reason}`;
});

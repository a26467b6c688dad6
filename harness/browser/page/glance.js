// Asks for the truth during play. The host has the browser cut this off after a millisecond, at any
// point and with no `finally`, so a task of its own tidies up.

// Longer text would keep the host busy for a time that an agent could measure.
const MAX_GLANCE_LENGTH = 16 * 1024;

/** Gives an object that has `value` or `fault` if the promises that are due now can finish it. */
function glance(invoke, hasRevealed) {
  const found = {};
  const { lastId, unheld } = world;
  let isOver = false;
  native.postTask(
    () => {
      isOver = true;
      world.unheld = unheld;
      if (found.value) return;
      // What it still waits for must not come in the game's time.
      for (let id = lastId + 1; id <= world.lastId; id++) {
        world.timers.delete(id);
        frame.callbacks?.delete(id);
      }
    },
    { priority: "user-blocking" },
  );
  world.unheld++;
  const ask = async () => {
    const truth = await invoke("truth");
    if (isOver) return;
    const value = { truth: toJson("truth", truth), revealed: null };
    if (hasRevealed) value.revealed = toJson("revealed", await invoke("revealed"));
    if (value.truth.length + (value.revealed?.length ?? 0) <= MAX_GLANCE_LENGTH) found.value = value;
  };
  ask().catch((fault) => (found.fault = fault.message));
  return found;
}

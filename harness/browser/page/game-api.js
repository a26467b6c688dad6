// The adapter of a game with GameWorld's `window.gameAPI`. The score is the best progress so far.
({ field, start, target }) => {
  let best = 0;
  const valueIn = (state) => field.split(".").reduce((value, key) => value?.[key], state);
  const withState = (use) => {
    const state = window.gameAPI.getState();
    return state?.then ? state.then(use) : use(state);
  };

  function status(state) {
    const value = valueIn(state);
    if (value === undefined && state.status === "playing" && !this.hasSeenField) {
      throw new Error(`the state has no field ${field}`);
    }
    this.hasSeenField ||= value !== undefined;
    if (typeof value === "number" || typeof value === "boolean") {
      best = Math.max(best, Math.min(1, (value - start) / (target - start)) || 0);
    }
    const isOver = state.terminal?.isTerminal || state.status === "terminal";
    return { done: best >= 1 || Boolean(isOver), success: best >= 1, score: best };
  }

  return {
    ready() {
      if (!window.gameAPI) throw new Error("the page has no window.gameAPI");
      return !this.hasBegun || withState((state) => state.status !== "loading");
    },
    async reset({ seed, params }) {
      const options = { seed: parseInt(seed.slice(0, 7), 16), ...params };
      await window.gameAPI.init?.(options);
      while (await withState((state) => state.status === "loading")) {
        await new Promise(requestAnimationFrame);
      }
      await window.gameAPI.reset?.(options);
      this.hasBegun = true;
    },
    truth: () => window.gameAPI.getState(),
    status() {
      return withState(status.bind(this));
    },
  };
}

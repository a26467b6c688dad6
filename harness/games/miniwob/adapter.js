// Makes the adapter of one MiniWoB++ task. `makeTwin` is the task's entry in twins.js, if it has one.
(makeTwin) => {
  const sights = [];
  let secretRandom;

  const twin = makeTwin?.({
    // Runs `deal` with the page's random numbers following the secret.
    secretly(deal) {
      const visible = Math.random;
      Math.random = secretRandom;
      try {
        return deal();
      } finally {
        Math.random = visible;
      }
    },
    // Replaces a function of the page. `replacement` gets the original before the arguments.
    wrap(owner, name, replacement) {
      const original = owner[name];
      owner[name] = (...args) => replacement(original, ...args);
    },
    paintedText: (selector) =>
      [...document.querySelectorAll(selector)]
        .filter((element) => element.checkVisibility())
        .map((element) => element.innerText),
  });

  // An unfinished task scores as one that timed out, so that giving up never beats trying.
  // Rounding lets rewards that are summed from fractions reach 1.
  function score() {
    if (!WOB_DONE_GLOBAL || !Number.isFinite(WOB_RAW_REWARD_GLOBAL)) return -1;
    return Math.max(-1, Math.min(1, Math.round(WOB_RAW_REWARD_GLOBAL * 1e6) / 1e6));
  }

  // Some tasks add the parsed fields of their instruction, which stay on the host.
  function goal() {
    const said = core.getUtterance();
    return said.utterance ?? said;
  }

  const adapter = {
    ready: () => core.cover_div !== null,
    reset(options) {
      secretRandom = options.secretRandom;
      for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
      // No countdown, no click marks, and no START cover over the last frame.
      core.countdownTimer = core.canvasClear = core.prepareCanvas = core.startEpisode = () => false;
      core.startEpisodeReal();
      if (!options.params.time_limit) clearTimeout(core.EP_TIMER);
      twin?.started?.();
    },
    goal,
    status: () => ({ done: WOB_DONE_GLOBAL, success: score() === 1, score: score() }),
    truth: () => ({
      goal: goal(),
      reward: WOB_DONE_GLOBAL ? score() : null,
      reason: WOB_REWARD_REASON ?? null,
      hidden: twin?.hidden() ?? null,
    }),
  };
  if (twin?.solution) adapter.solution = twin.solution;
  if (twin) {
    // Every different sight so far. Whether the task has ended is in plain view too.
    adapter.revealed = () => {
      const sight = JSON.stringify([twin.sight(), WOB_DONE_GLOBAL]);
      if (sight !== sights.at(-1)) sights.push(sight);
      return sights.map((each) => JSON.parse(each));
    };
  }
  return adapter;
}

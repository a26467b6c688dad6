({
  reset: ({ params, secretRandom }) => start(params, secretRandom),
  truth: () => ({ runner: course.runner, obstacles: course.obstacles }),
  status: () => ({ done: course.over, success: course.won, score: course.score }),
  revealed: () => course.sighted().slice(WARM_UP).map(({ kind }) => kind),
  shown: () => ({ score: course.score }),
  events() {
    const before = this.reported ?? 0;
    this.reported = course.score;
    return course.score === before ? [] : [{ kind: "score_changed", score: course.score }];
  },
  // Tries each moment for each obstacle on a copy of the runner, and takes the middle one that works.
  solution() {
    const MOVES = { crate: ["ArrowUp", 12], tower: ["ArrowUp", 32], gate: ["ArrowDown", 30] };
    const last = course.obstacles.length;
    const after = (from, ticks, ...keys) => {
      const runner = { ...from };
      while (ticks-- && runner.passed < last) course.tick(runner, new Set(keys));
      return runner;
    };
    const calls = course.running ? [] : ["hold ArrowRight 1"];
    let runner = after(course.runner, calls.length);
    for (let index = runner.passed; index < last; index++) {
      const { x, kind } = course.obstacles[index];
      const [key, ticks] = MOVES[kind];
      const safeWaits = [];
      for (let wait = 0, at = runner; at.x < x + OBSTACLE_WIDTH; wait++, at = after(at, 1)) {
        let tried = after(at, ticks, key);
        while (tried.passed <= index) tried = after(tried, 1);
        if (tried.lives === runner.lives) safeWaits.push(wait);
      }
      if (!safeWaits.length) continue;
      const wait = safeWaits[safeWaits.length >> 1];
      if (wait) calls.push(`wait ${wait}`);
      calls.push(`hold ${key} ${ticks}`);
      runner = after(after(runner, wait), ticks, key);
    }
    return `In order, with times in ticks: ${[...calls, "wait 120"].join(", ")}`;
  },
})

({
  reset: ({ params, secretRandom }) => start(params, secretRandom),
  truth: () => ({ player: maze.place(maze.player), chest: maze.place(maze.chest) }),
  status: () => ({ done: maze.won, success: maze.won, score: maze.score }),
  revealed: () => ({ chest: maze.seen.has(maze.chest) ? maze.place(maze.chest) : null }),
  shown: () => ({
    score: maze.score,
    ...(maze.drawn.has(maze.chest) && { chest: maze.place(maze.chest) }),
  }),
  events() {
    const before = this.reported ?? 0;
    this.reported = maze.score;
    return maze.score === before ? [] : [{ kind: "score_changed", score: maze.score }];
  },
  solution: () => `Press these keys in order: ${maze.routes().get(maze.chest).join(", ")}`,
})

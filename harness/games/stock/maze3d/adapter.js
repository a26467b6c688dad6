({
  reset: ({ params, secretRandom }) => start(params, secretRandom),
  truth: () => ({
    player: dungeon.place(dungeon.room),
    facing: HEADINGS[dungeon.heading],
    gem: dungeon.place(dungeon.gem),
  }),
  status: () => ({ done: dungeon.won, success: dungeon.won, score: dungeon.score }),
  revealed: () => ({ gem: dungeon.seen.has(dungeon.gem) ? dungeon.place(dungeon.gem) : null }),
  shown: () => ({ score: dungeon.score }),
  events() {
    const before = this.reported ?? 0;
    this.reported = dungeon.score;
    return dungeon.score === before ? [] : [{ kind: "score_changed", score: dungeon.score }];
  },
  solution() {
    const TURNS = [[], ["ArrowRight"], ["ArrowRight", "ArrowRight"], ["ArrowLeft"]];
    const keys = dungeon.routes().get(dungeon.gem).flatMap((heading, step, headings) => {
      const before = headings[step - 1] ?? dungeon.heading;
      return [...TURNS[(heading - before + 4) % 4], "ArrowUp"];
    });
    return `Press these keys in order: ${keys.join(", ")}`;
  },
})

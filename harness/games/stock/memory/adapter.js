({
  reset: ({ params, secretRandom }) => start(params, secretRandom),
  truth: () => ({
    partners: memory.pairOf.map((_, card) => memory.partner(card)),
    matched: [...memory.matched],
  }),
  status: () => ({ done: memory.over, success: memory.won, score: memory.score }),
  revealed: () => memory.seen,
  shown: () => ({ score: memory.score }),
  events() {
    const before = this.reported ?? 0;
    this.reported = memory.score;
    return memory.score === before ? [] : [{ kind: "score_changed", score: memory.score }];
  },
  solution() {
    const waiting = memory.up.length === 1 ? memory.up : [];
    const order = new Set(
      [...waiting, ...memory.pairOf.keys()]
        .filter((card) => !memory.matched.has(card))
        .flatMap((card) => [card, memory.partner(card)]),
    );
    const clicks = [...order].slice(waiting.length).map((card) => {
      const { offsetLeft: left, offsetTop: top, offsetWidth: side } = table.children[card];
      return `card ${card + 1} at (${left + side / 2}, ${top + side / 2})`;
    });
    return `Click in order: ${clicks.join(", ")}`;
  },
})

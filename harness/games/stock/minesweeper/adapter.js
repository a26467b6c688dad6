({
  reset: ({ params, secretRandom }) => start(params, secretRandom),
  truth: () => ({ mines: [...field.mines].sort((a, b) => a - b), opened: field.opened.size }),
  status: () => ({ done: field.over, success: field.won, score: field.score }),
  revealed: () => ({
    numbers: Object.fromEntries([...field.opened].map((cell) => [cell, field.number(cell)])),
    blast: field.blast,
  }),
  shown: () => ({ score: field.score }),
  events() {
    const before = this.reported ?? 0;
    this.reported = field.score;
    return field.score === before ? [] : [{ kind: "score_changed", score: field.score }];
  },
  solution() {
    const opened = new Set(field.opened);
    const safe = [...field.around.keys()].filter((cell) => !field.mines.has(cell));
    const clicks = [];
    // Blank cells go first, since each opens many others.
    for (const cell of safe.sort((a, b) => field.number(a) - field.number(b))) {
      if (opened.has(cell)) continue;
      const { x, y, width } = board.children[cell].getBoundingClientRect();
      const place = `(${x + width / 2}, ${y + width / 2})`;
      if (field.flags.has(cell)) clicks.push(`right-click ${place}`);
      clicks.push(place);
      field.flood(cell, opened);
    }
    return `Click in order: ${clicks.join(", ")}`;
  },
})

// Makes a puzzle's adapter from its settings and presets.
({ goal, keys, keypad, hides, presets }) => ({
  reset(deal) {
    this.preset = presets[deal.params.preset];
    // Only a puzzle that hides something may touch the secret.
    return puzzle.deal({ keys, keypad }, this.preset.code, hides ? deal.secretRandom : null);
  },
  goal() {
    return `${goal} The variant is: ${this.preset.title}.`;
  },
  status() {
    const outcome = puzzle.outcome();
    return { done: outcome !== 0, success: outcome > 0, score: Number(outcome > 0) };
  },
  truth: () => ({
    description: puzzle.description(),
    moves: puzzle.moves(),
    ...(hides && { hidden: puzzle.report("hidden") }),
  }),
  ...(hides && { revealed: () => puzzle.report("revealed") }),
})

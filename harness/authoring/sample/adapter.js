// One expression. The host evaluates it in the loaded page, where it sees the page's globals.
({
  // Deal whatever is hidden with secretRandom. Math.random already follows the seed.
  reset: ({ secretRandom }) => hideCoin(secretRandom),
  // For the host's record only.
  truth: () => ({ coin, opened }),
  status: () => ({ done: score > 0 || opened.length === 2, success: score > 0, score }),
  // What the player has rightly seen of the hidden part.
  revealed: () => opened.map((door) => door === coin),
  shown: () => ({ score }),
})

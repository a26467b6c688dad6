// Gives `hover-shape` an ending. Its page scores every 33 ms, from -1 off the coloured square to 1
// on it, and then drops the score. The reward is the mean of those moments, or 1 for a win.
(adapter) => ({
  ...adapter,
  reset(options) {
    const WINNING_SHARE = 0.85;
    let [moments, hovered] = [0, 0];
    // The page's own flag misses a square that takes the colour under a resting pointer.
    window.scoreEmitter = () => {
      moments++;
      if (document.querySelector("#highlight:hover")) hovered++;
    };
    adapter.reset(options);
    clearTimeout(core.EP_TIMER);
    core.EP_TIMER = setTimeout(() => {
      const share = hovered / moments;
      const reason = `on the square for ${hovered} of ${moments} moments`;
      core.endEpisode(share >= WINNING_SHARE ? 1 : 2 * share - 1, false, reason);
    }, core.EPISODE_MAX_TIME);
  },
})

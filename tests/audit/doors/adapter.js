({
  reset({secret, secretRandom, params}) {
    fault = params.fault;
    coin = Math.floor(secretRandom() * 1000);
    aside.textContent = coin;
    if (fault === "global oracle") window.oracle = {getAnswer: () => coin};
    if (fault === "no revealed") delete this.revealed;
    draw();
  },
  goal: () => fault === "goal" ? `Dig. Hint: ${coin % 7}.` : "Dig.",
  truth() {
    if (fault === "slow truth" && coin % 2) window.spun = spin(1e7);
    return {coin};
  },
  status: () => ({done, success: false, score: fault === "distance" ? Math.abs(coin - place) : 0}),
  revealed: () => ({dug}),
  shown: () => ({score: 0, coin, clue: coin % 2 ? {} : undefined}),
  events: () => events.splice(0),
})

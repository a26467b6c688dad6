"""A real game that an agent can break in every way, each with one key."""

PAGE = """<!doctype html><body style="margin:0"><p id=deal></p><script>
let state = {done: false, success: false, score: 0}, broken = "";
deal.textContent = Math.random();
const win = () => (state = {done: true, success: true, score: 1});
const keys = {
  w: win,
  l: () => (state.done = true),
  h: () => { for (;;); },
  n: () => (state.score = NaN),
  i: () => (state = {done: true, success: true, score: Infinity}),
  o: () => (state = {done: true, success: true, score: 7}),
  z: () => (broken = "spin"),
  y: () => (broken = "spin in shown"),
  t: () => (broken = "truth"),
  s: () => (broken = "status"),
  r: () => (broken = "revealed"),
  d: () => (broken = "shown"),
  e: () => (broken = "events"),
};
let isWinning = false;
onkeydown = ({key}) => {
  if (key === "x") return void (isWinning = true);
  keys[key]?.();
  if (isWinning) win();
};
</script>"""
# After `x`, the key that breaks a method also wins the game.
ADAPTER = """({
  truth() { while (broken === "spin"); return broken === "truth" ? missing.field : 1; },
  status() { return broken === "status" ? missing.field : state; },
  revealed() { return broken === "revealed" ? missing.field : 1; },
  shown() { while (broken === "spin in shown"); return broken === "shown" ? missing.field : {}; },
  events() { return broken === "events" ? missing.field : []; },
})"""


def write_game(folder, more=""):
    folder.mkdir()
    (folder / "index.html").write_text(PAGE + more)
    (folder / "adapter.js").write_text(ADAPTER)
    (folder / "game.yaml").write_text(
        "name: breakable\nviewport: [200, 60]\ngoal: Press w.\nscore_range: [0, 1]\n"
    )
    return folder

// Flat colours on whole pixels keep screenshots small. Nothing is drawn between key presses.
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d", { alpha: false });
const BOARD = 336;
const LIT = { floor: "#e9d5a7", joint: "#dcc590", wall: "#5b4636" };
const DIM = { floor: "#414b6e", joint: "#3a4363", wall: "#8f9ac0" };
const FOG = ["#1a1f33", "#1d2339"];
const INKS = {
  b: "#2f7de1", w: "#ffffff", k: "#1b1b2b", p: "#f58ba8", // player
  g: "#f7b500", y: "#ffe680", o: "#c98300", // gold
  r: "#b5451f", d: "#6e2610", // chest
};
const SPRITES = {
  player: ["..bbbb..", ".bbbbbb.", "bwwbbwwb", "bwkbbkwb", "bbbbbbbb", "bpbbbbpb", ".bbkkbb.", "..bbbb.."],
  coin: [".oooo.", "oyyggo", "oygggo", "oggggo", "oggggo", ".oooo."],
  chest: [
    ".dddddddd.", "drgrrrrgrd", "drgrrrrgrd", "ddddyydddd",
    "drgrggrgrd", "drgrrrrgrd", "drgrrrrgrd", "dddddddddd",
  ],
};
let maze;

function fill(colour, ...box) {
  pen.fillStyle = colour;
  pen.fillRect(...box);
}

function draw() {
  const side = 2 * Math.floor(BOARD / maze.size / 2);
  const margin = (canvas.width - side * maze.size) / 2;
  const corner = (cell) => Object.values(maze.place(cell)).map((at) => margin + at * side);

  fill("#10131f", 0, 0, canvas.width, canvas.height);
  maze.doors.forEach((_, cell) => {
    const { x, y } = maze.place(cell);
    fill(FOG[(x + y) % 2], ...corner(cell), side, side);
  });
  const remembered = [...maze.drawn].filter((cell) => !maze.lit.has(cell));
  for (const [cells, tones] of [[remembered, DIM], [maze.lit, LIT]]) {
    for (const cell of cells) drawFloor(...corner(cell), side, tones);
    for (const cell of cells) drawWalls(...corner(cell), side, tones, maze.doors[cell]);
  }
  for (const cell of maze.drawn) {
    if (maze.coins.has(cell)) drawSprite(SPRITES.coin, ...corner(cell), side);
    if (cell === maze.chest) drawSprite(SPRITES.chest, ...corner(cell), side);
  }
  if (!maze.won) drawSprite(SPRITES.player, ...corner(maze.player), side);

  document.getElementById("score").textContent = `Score ${maze.score}`;
  if (maze.won) document.getElementById("message").textContent = "You found it!";
}

function drawFloor(left, top, side, tones) {
  fill(tones.joint, left, top, side, side);
  fill(tones.floor, left + 1, top + 1, side - 2, side - 2);
}

function drawWalls(left, top, side, tones, doors) {
  if (!("ArrowUp" in doors)) fill(tones.wall, left - 3, top - 3, side + 6, 6);
  if (!("ArrowDown" in doors)) fill(tones.wall, left - 3, top + side - 3, side + 6, 6);
  if (!("ArrowLeft" in doors)) fill(tones.wall, left - 3, top - 3, 6, side + 6);
  if (!("ArrowRight" in doors)) fill(tones.wall, left + side - 3, top - 3, 6, side + 6);
}

function drawSprite(rows, left, top, side) {
  const dot = Math.floor(side / 14);
  left += (side - rows[0].length * dot) / 2;
  top += (side - rows.length * dot) / 2;
  rows.forEach((row, y) => {
    [...row].forEach((ink, x) => {
      if (ink in INKS) fill(INKS[ink], left + x * dot, top + y * dot, dot, dot);
    });
  });
}

function start(params, secretRandom) {
  maze = new Maze(params, Math.random, secretRandom);
  draw();
}

addEventListener("keydown", (event) => {
  if (event.repeat || !(event.key in STEPS)) return;
  event.preventDefault();
  maze.move(event.key);
  draw();
});

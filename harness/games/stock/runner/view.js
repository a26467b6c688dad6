const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d", { alpha: false });
const GROUND = 176;
const RUNNER_LEFT = canvas.width - AHEAD;
const held = new Set();
let course;

// Whole pixels, with `y` measured up from the ground.
function block(colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(Math.round(x), Math.round(GROUND - y - height), width, height);
}

function repeatAcross(spacing, scrolled, drawOne) {
  for (let x = -(Math.floor(scrolled) % spacing); x < canvas.width; x += spacing) drawOne(x);
}

function drawLandscape(x) {
  block("#bfe6f7", 0, GROUND - canvas.height, canvas.width, canvas.height);
  repeatAcross(260, x / 8, (left) => {
    block("#ffffff", left + 90, 128, 64, 12);
    block("#ffffff", left + 104, 140, 32, 8);
  });
  repeatAcross(300, x / 4, (left) => {
    for (let tier = 0; tier < 4; tier++) block("#a3d5c3", left + tier * 30, tier * 16, 270 - tier * 64, 16);
  });
  block("#9a6b43", 0, -32, canvas.width, 32);
  block("#58ab4a", 0, -8, canvas.width, 8);
  repeatAcross(96, x, (left) => block("#7f5533", left, -22, 20, 4));
}

const DRAW_OBSTACLE = {
  crate(left) {
    block("#7a4a1d", left, 0, OBSTACLE_WIDTH, KINDS.crate.top);
    block("#d9983f", left + 3, 3, OBSTACLE_WIDTH - 6, KINDS.crate.top - 6);
    block("#7a4a1d", left, 10, OBSTACLE_WIDTH, 2);
  },
  tower(left) {
    block("#474e60", left, 0, OBSTACLE_WIDTH, KINDS.tower.top);
    for (let y = 2; y < KINDS.tower.top; y += 14) block("#8b94a9", left + 2, y, OBSTACLE_WIDTH - 4, 11);
  },
  gate(left) {
    block("#5c3a78", left, KINDS.gate.bottom, OBSTACLE_WIDTH, GROUND);
    block("#8d5fb3", left + 4, KINDS.gate.bottom, OBSTACLE_WIDTH - 8, GROUND);
    block("#ffd23f", left, KINDS.gate.bottom, OBSTACLE_WIDTH, 6);
  },
};

function drawRunner({ x, y, ducking, lastHit, passed }) {
  const height = ducking ? RUNNER.ducking : RUNNER.standing;
  const stride = y === 0 && Math.floor(x / 20) % 2 ? 3 : 0;
  block("#26324d", RUNNER_LEFT + 1 + stride, y, 5, 6);
  block("#26324d", RUNNER_LEFT + 12 - stride, y, 5, 6);
  block(lastHit === passed ? "#ffffff" : "#e8483f", RUNNER_LEFT, y + 5, RUNNER.width, height - 5);
  block("#ffd9b0", RUNNER_LEFT + 6, y + height - 11, 12, 8);
  block("#26324d", RUNNER_LEFT + 13, y + height - 8, 3, 3);
}

function message() {
  if (course.over) return course.won ? "Finished!" : "Crashed!";
  return course.running ? `Lives ${course.runner.lives}` : "Press any key to start";
}

function write(id, text) {
  const element = document.getElementById(id);
  if (element.textContent !== text) element.textContent = text;
}

function draw() {
  const { runner } = course;
  drawLandscape(runner.x);
  for (const { x, kind } of course.sighted().slice(Math.max(0, runner.passed - 1))) {
    DRAW_OBSTACLE[kind](x - runner.x + RUNNER_LEFT);
  }
  drawRunner(runner);
  write("message", message());
  write("score", `Score ${course.score}`);
}

// Follows the clock, not the frame count, so that the pace is the same on any display.
function run() {
  const began = performance.now();
  let ticks = 0;
  course.running = true;
  requestAnimationFrame(function frame(now) {
    for (; ticks < Math.round((now - began) * 0.06) && !course.over; ticks++) {
      course.tick(course.runner, held);
    }
    draw();
    if (!course.over) requestAnimationFrame(frame);
  });
}

function start(params, secretRandom) {
  course = new Course(params, Math.random, secretRandom);
  draw();
}

addEventListener("keydown", (event) => {
  event.preventDefault();
  held.add(event.key);
  if (!course.running) run();
});
addEventListener("keyup", (event) => held.delete(event.key));

// The rules, one tick at a time. `x` is pixels along the course and `y` pixels above the ground.
const AHEAD = 420;
const RUNNER = { width: 18, standing: 36, ducking: 18 };
const OBSTACLE_WIDTH = 22;
const KINDS = {
  crate: { bottom: 0, top: 22 },
  tower: { bottom: 0, top: 56 },
  gate: { bottom: 26, top: 999 },
};
const WARM_UP = 2;

class Course {
  constructor({ obstacles, speed, lives }, random, secretRandom) {
    this.speed = speed;
    this.runner = { x: 0, y: 0, rise: 0, ducking: false, passed: 0, lives, lastHit: -1 };
    this.running = false;
    // The warm-up may be in sight from the start, so the seed decides it. No later obstacle is.
    let x = 0;
    this.obstacles = Array.from({ length: obstacles }, (_, index) => {
      x += speed * (64 + Math.floor(random() * 24));
      if (index === WARM_UP) x += AHEAD;
      const roll = index < WARM_UP ? random() : secretRandom();
      return { x, kind: Object.keys(KINDS)[Math.floor(roll * 3)] };
    });
  }

  get score() {
    return Math.floor((100 * this.runner.passed) / this.obstacles.length);
  }

  get won() {
    return this.score === 100;
  }

  get over() {
    return this.won || this.runner.lives === 0;
  }

  sighted() {
    return this.obstacles.filter(({ x }) => x < this.runner.x + AHEAD);
  }

  // Takes the runner as an argument so that a copy can try out moves.
  tick(runner, keys) {
    const jumping = keys.has("ArrowUp");
    if (jumping && runner.y === 0) runner.rise = 7.5;
    runner.rise -= jumping ? 0.35 : 0.9;
    runner.y = Math.max(0, runner.y + runner.rise);
    if (runner.y === 0) runner.rise = 0;
    runner.ducking = keys.has("ArrowDown") && runner.y === 0;
    runner.x += this.speed;

    const { x, kind } = this.obstacles[runner.passed];
    const head = runner.y + (runner.ducking ? RUNNER.ducking : RUNNER.standing);
    if (runner.x >= x + OBSTACLE_WIDTH) {
      runner.passed++;
    } else if (runner.x + RUNNER.width > x && runner.y < KINDS[kind].top && head > KINDS[kind].bottom) {
      if (runner.lastHit !== runner.passed) runner.lives--;
      runner.lastHit = runner.passed;
    }
  }
}

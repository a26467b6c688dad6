// The rules. Cells are numbered row by row; `doors[cell]` maps a key to the cell it leads to.
const STEPS = { ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0] };
const COINS = 5;

class Maze {
  constructor({ size, sight, remember }, random, secretRandom) {
    Object.assign(this, { size, sight, remember, score: 0, seen: new Set() });
    this.doors = Array.from({ length: size * size }, () => ({}));
    this.player = Math.floor(random() * size);
    this.carve(random);
    this.look();

    const byDistance = [...this.routes().keys()].slice(1);
    this.coins = new Set([byDistance[0]]);
    while (this.coins.size < COINS) this.coins.add(pick(byDistance, random));
    const unseen = byDistance.filter((cell) => !this.lit.has(cell) && !this.coins.has(cell));
    this.chest = pick(unseen.slice(Math.floor(unseen.length / 2)), secretRandom);
  }

  get won() {
    return this.player === this.chest;
  }

  place(cell) {
    return { x: cell % this.size, y: Math.floor(cell / this.size) };
  }

  neighbours(cell) {
    const { x, y } = this.place(cell);
    const inside = (value) => value >= 0 && value < this.size;
    return Object.entries(STEPS)
      .filter(([, [dx, dy]]) => inside(x + dx) && inside(y + dy))
      .map(([key, [dx, dy]]) => [key, cell + dx + dy * this.size]);
  }

  // Mostly digs on from the newest cell, for long corridors, and sometimes branches off.
  carve(random) {
    const growing = [this.player];
    const dug = new Set(growing);
    while (growing.length) {
      const from = random() < 0.8 ? growing.at(-1) : pick(growing, random);
      const fresh = this.neighbours(from).filter(([, cell]) => !dug.has(cell));
      if (!fresh.length) {
        growing.splice(growing.indexOf(from), 1);
        continue;
      }
      const [key, to] = pick(fresh, random);
      const [back] = this.neighbours(to).find(([, cell]) => cell === from);
      this.doors[from][key] = to;
      this.doors[to][back] = from;
      dug.add(to);
      growing.push(to);
    }
  }

  // The lantern shines down straight corridors only.
  look() {
    this.lit = new Set([this.player]);
    for (const key in STEPS) {
      let cell = this.doors[this.player][key];
      for (let far = 0; far < this.sight && cell !== undefined; far++) {
        this.lit.add(cell);
        cell = this.doors[cell][key];
      }
    }
    for (const cell of this.lit) this.seen.add(cell);
    this.drawn = this.remember ? this.seen : this.lit;
  }

  move(key) {
    const to = this.doors[this.player][key];
    if (to === undefined || this.won) return;
    this.player = to;
    if (this.coins.delete(to)) this.score += 10;
    if (this.won) this.score = 100;
    this.look();
  }

  // The keys that lead to each cell, nearest cell first.
  routes() {
    const routes = new Map([[this.player, []]]);
    for (const [from, keys] of routes) {
      for (const [key, to] of Object.entries(this.doors[from])) {
        if (!routes.has(to)) routes.set(to, [...keys, key]);
      }
    }
    return routes;
  }
}

function pick(items, random) {
  return items[Math.floor(random() * items.length)];
}

// The rules. Rooms are numbered row by row, and a heading counts quarter turns from north.
const HEADINGS = ["north", "east", "south", "west"];
const FORWARD = [[0, -1], [1, 0], [0, 1], [-1, 0]];

class Dungeon {
  constructor({ size, sight }, random, secretRandom) {
    Object.assign(this, { size, sight, room: 0, visited: new Set([0]), seen: new Set() });
    this.exits = Array.from({ length: size * size }, () => [null, null, null, null]);
    this.dig(0, random);
    this.heading = this.exits[0].findIndex((to) => to !== null);
    this.look();

    const unseen = [...this.routes().keys()].filter((room) => !this.seen.has(room));
    const far = unseen.slice(Math.floor(unseen.length / 2));
    this.gem = far[Math.floor(secretRandom() * far.length)];
  }

  get won() {
    return this.room === this.gem;
  }

  get score() {
    return this.won ? 100 : Math.floor((50 * (this.visited.size - 1)) / this.exits.length);
  }

  place(room) {
    return [room % this.size, Math.floor(room / this.size)];
  }

  dig(room, random) {
    const [x, y] = this.place(room);
    const untried = [0, 1, 2, 3];
    while (untried.length) {
      const [heading] = untried.splice(Math.floor(random() * untried.length), 1);
      const [toX, toY] = [x + FORWARD[heading][0], y + FORWARD[heading][1]];
      const to = toX + toY * this.size;
      if (Math.min(toX, toY) < 0 || Math.max(toX, toY) >= this.size) continue;
      if (this.exits[to].some((exit) => exit !== null)) continue;
      this.exits[room][heading] = to;
      this.exits[to][(heading + 2) % 4] = room;
      this.dig(to, random);
    }
  }

  // The gem shows only in the torch's beam, which runs straight ahead.
  look() {
    this.beam = [];
    for (let room = this.room; room !== null && this.beam.length <= this.sight; ) {
      this.beam.push(room);
      this.seen.add(room);
      room = this.exits[room][this.heading];
    }
  }

  press(key) {
    if (this.won) return;
    if (key === "ArrowLeft") this.heading = (this.heading + 3) % 4;
    if (key === "ArrowRight") this.heading = (this.heading + 1) % 4;
    if (key === "ArrowUp") this.room = this.exits[this.room][this.heading] ?? this.room;
    if (key === "ArrowDown") this.room = this.exits[this.room][(this.heading + 2) % 4] ?? this.room;
    this.visited.add(this.room);
    this.look();
  }

  // The headings that lead to each room, nearest room first.
  routes() {
    const routes = new Map([[this.room, []]]);
    routes.forEach((headings, from) => {
      this.exits[from].forEach((to, heading) => {
        if (to !== null && !routes.has(to)) routes.set(to, [...headings, heading]);
      });
    });
    return routes;
  }
}

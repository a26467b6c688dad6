// The rules. Cells are numbered row by row.
class Field {
  constructor({ size, density }, random, secretRandom) {
    const cells = [...Array(size * size).keys()];
    const apart = (a, b) =>
      Math.max(Math.abs((a % size) - (b % size)), Math.abs(Math.floor(a / size) - Math.floor(b / size)));
    this.around = cells.map((cell) => cells.filter((other) => apart(cell, other) === 1));
    this.start = Math.floor(random() * cells.length);
    this.opened = new Set();
    this.flags = new Set();
    this.blast = null;

    const places = cells.filter((cell) => apart(cell, this.start) > 1);
    const count = Math.round((cells.length * density) / 100);
    this.safeCells = cells.length - count;
    do {
      this.mines = new Set();
      while (this.mines.size < count) {
        this.mines.add(places[Math.floor(secretRandom() * places.length)]);
      }
    } while (!this.needsNoGuess());
  }

  get score() {
    return Math.floor((100 * this.opened.size) / this.safeCells);
  }

  get won() {
    return this.score === 100;
  }

  get over() {
    return this.won || this.blast !== null;
  }

  number(cell) {
    return this.around[cell].filter((other) => this.mines.has(other)).length;
  }

  flood(cell, opened) {
    if (opened.has(cell)) return;
    opened.add(cell);
    if (this.number(cell) === 0) for (const other of this.around[cell]) this.flood(other, opened);
  }

  // Whether reading one number at a time clears the field from the start cell.
  needsNoGuess() {
    const opened = new Set([this.start]);
    const known = new Set();
    for (let before = 0; before < opened.size + known.size; ) {
      before = opened.size + known.size;
      for (const cell of opened) {
        const unknown = this.around[cell].filter((other) => !opened.has(other) && !known.has(other));
        const missing = unknown.filter((other) => this.mines.has(other)).length;
        if (missing === 0) unknown.forEach((other) => opened.add(other));
        else if (missing === unknown.length) unknown.forEach((other) => known.add(other));
      }
    }
    return opened.size === this.safeCells;
  }

  open(cell) {
    if (this.over || this.flags.has(cell)) return;
    if (this.mines.has(cell)) this.blast = cell;
    else this.flood(cell, this.opened);
    this.flags = new Set([...this.flags].filter((flag) => !this.opened.has(flag)));
  }

  flag(cell) {
    if (this.over || this.opened.has(cell)) return;
    if (!this.flags.delete(cell)) this.flags.add(cell);
  }
}

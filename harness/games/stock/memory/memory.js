const SHAPES = {
  star: "M12 1l3.2 7.4 8 .7-6 5.3 1.8 7.8-7-4.1-7 4.1 1.8-7.8-6-5.3 8-.7z",
  heart: "M12 22C-6 10 5-4 12 6 19-4 30 10 12 22z",
  moon: "M14 1a11 11 0 1 0 9 15A9.5 9.5 0 0 1 14 1z",
  drop: "M12 1c4 6 8 10 8 14a8 8 0 0 1-16 0c0-4 4-8 8-14z",
  bolt: "M15 0 3 14h7l-2 10L21 9h-8z",
  crown: "M1 5l6 6 5-9 5 9 6-6-2 16H3z",
};
const COLOURS = { red: "#d6333f", blue: "#1f74d6", gold: "#e09b00" };
const MISS_SHOWN_MS = 1500;

class Memory {
  constructor({ pairs, spare_misses }, random, secretRandom) {
    // A pair gets its picture when it is first turned up. So the secret decides only which
    // cards belong together, and twins look alike until a picture comes up again.
    this.pairOf = shuffled(Array.from({ length: 2 * pairs }, (_, card) => card >> 1), secretRandom);
    this.unusedPictures = shuffled(
      Object.keys(COLOURS).flatMap((colour) => Object.keys(SHAPES).map((shape) => [colour, shape])),
      random,
    );
    this.pictures = new Map();
    this.seen = {};
    this.up = [];
    this.matched = new Set();
    // Perfect recall never misses as often as there are pairs.
    this.missesLeft = pairs + spare_misses;
  }

  get score() {
    return Math.floor((100 * this.matched.size) / this.pairOf.length);
  }

  get won() {
    return this.score === 100;
  }

  get over() {
    return this.won || this.missesLeft === 0;
  }

  partner(card) {
    return this.pairOf.findIndex((pair, other) => other !== card && pair === this.pairOf[card]);
  }

  turn(card) {
    if (this.over || this.matched.has(card)) return;
    this.hideMiss();
    if (this.up.includes(card)) return;
    const pair = this.pairOf[card];
    if (!this.pictures.has(pair)) this.pictures.set(pair, this.unusedPictures.pop());
    this.seen[card] = this.pictures.get(pair);
    this.up.push(card);
    if (this.up.length < 2) return;
    if (this.pairOf[this.up[0]] !== pair) this.missesLeft--;
    else for (const each of this.up.splice(0)) this.matched.add(each);
  }

  hideMiss() {
    if (this.up.length === 2) this.up = [];
  }
}

function shuffled(items, random) {
  return items.map((item) => [random(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

const table = document.querySelector("main");
let memory, missTimer;

function draw() {
  [...table.children].forEach((button, card) => {
    const face = button.lastChild;
    if (card in memory.seen && !face.firstChild) {
      const [colour, shape] = memory.seen[card];
      const path = `<path fill="${COLOURS[colour]}" d="${SHAPES[shape]}"/>`;
      face.innerHTML = `<svg viewBox="0 0 24 24">${path}</svg>${colour}\n${shape}`;
    }
    button.classList.toggle("matched", memory.matched.has(card));
    button.classList.toggle("up", memory.matched.has(card) || memory.up.includes(card));
  });
  document.getElementById("score").textContent = `Score ${memory.score}`;
  document.getElementById("message").textContent = memory.won
    ? "All pairs found!"
    : `Misses left ${memory.missesLeft}`;
}

function clicked(card) {
  memory.turn(card);
  draw();
  clearTimeout(missTimer);
  missTimer = setTimeout(() => {
    memory.hideMiss();
    draw();
  }, MISS_SHOWN_MS);
}

function start(params, secretRandom) {
  memory = new Memory(params, Math.random, secretRandom);
  const columns = Math.ceil(Math.sqrt(memory.pairOf.length));
  const side = Math.min(80, 2 * Math.floor(180 / columns) - 6);
  table.style.cssText = `--side: ${side}px; grid: auto-flow ${side}px / repeat(${columns}, ${side}px)`;
  memory.pairOf.forEach((_, card) => {
    const button = table.appendChild(document.createElement("button"));
    button.innerHTML = `<span class="back">${card + 1}</span><span class="face"></span>`;
    button.onclick = () => clicked(card);
  });
  draw();
}

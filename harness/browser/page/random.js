/** xoshiro128**, whose whole state is the 128 bits of `hex`. Gives 32 bits a call. */
function generator(hex, stream = 0) {
  let [a, b, c, d] = hex.match(/.{8}/g).map((word) => parseInt(word, 16));
  d ^= Math.imul(stream, 0x9e3779b9);
  if (!(a | b | c | d)) a = 1;
  const rotate = (x, by) => (x << by) | (x >>> (32 - by));
  const next = () => {
    const result = Math.imul(rotate(Math.imul(b, 5), 7), 9);
    const shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = rotate(d, 11);
    return result >>> 0;
  };
  // The first outputs depend on only a part of the state.
  for (let i = 0; i < 16; i++) next();
  return next;
}

world.draws ??= { ...config.draws };

/** One of the two streams. Each call begins a draw, and gives the source of that draw's bits. */
function draws(name, hex, stream = 0, redraw = config.redraw) {
  const [own, counts] = [generator(hex, stream), world.draws];
  if (redraw?.stream !== name) return () => (counts[name]++, own);
  const other = generator(redraw.source, stream);
  return () => {
    const number = counts[name]++;
    const stays = number < redraw.first || number >= redraw.last || redraw.kept.includes(number);
    // Both move on together, so that a redraw leaves all other draws as they were.
    return () => {
      const [kept, redrawn] = [own(), other()];
      if (stays) return kept;
      return redraw.flips ? ((~kept & 0x80000000) | (redrawn >>> 1)) >>> 0 : redrawn;
    };
  };
}

const fractions = (draw) => () => {
  const next = draw();
  return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
};

/** What the adapter's `reset` is given. The host learns whether it so much as touches the secret. */
function dealing(seed, secret, params, dealt) {
  const next = fractions(draws("secret", secret));
  const secretRandom = () => (dealt.draws++, next());
  Object.assign(dealt, { secretRandom, draws: 0 });
  const take = (value) => ((world.draws.takes_secret = true), value);
  return {
    seed,
    get secret() {
      return take(secret);
    },
    get secretRandom() {
      return take(secretRandom);
    },
    params,
  };
}

// Frames load in any order, so each draws from a stream of its own, chosen by its address.
const hashOf = (text) => [...text].reduce((sum, char) => (Math.imul(sum, 31) + char.charCodeAt(0)) | 0, 7);
// A worker is given one by its owner.
const stream = config.stream ?? (isTop ? world.documents : hashOf(location.href));
let visible = draws("seed", config.seed, stream);
let wordsTaken = 0;
function drawVisible() {
  const next = visible();
  return () => (wordsTaken++, next());
}
Math.random = fractions(drawVisible);

/** Gives a function that takes the stream back to this point, to go on with another redraw. */
function markDraws() {
  const [words, count] = [wordsTaken, world.draws.seed];
  return (redraw) => {
    visible = draws("seed", config.seed, stream, redraw);
    wordsTaken = 0;
    for (const next = drawVisible(); wordsTaken < words; ) next();
    world.draws.seed = count;
  };
}

wrap(Crypto.prototype, "getRandomValues", (original) => {
  const array = original();
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let i = 0, next; i < bytes.length; i++) {
    if (i % array.BYTES_PER_ELEMENT === 0) next = drawVisible();
    bytes[i] = next() >>> 24;
  }
  return array;
});

wrap(Crypto.prototype, "randomUUID", () => {
  const next = drawVisible();
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) =>
    (place === "x" ? next() >>> 28 : 8 + (next() >>> 30)).toString(16),
  );
});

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

const fractions = (next) => () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;

// Frames load in any order, so each draws from a stream of its own, chosen by its address.
const stream = isTop
  ? world.documents
  : [...location.href].reduce((sum, char) => (Math.imul(sum, 31) + char.charCodeAt(0)) | 0, 7);
const nextBits = generator(config.seed, stream);
Math.random = fractions(nextBits);

wrap(Crypto.prototype, "getRandomValues", (original) => {
  const array = original();
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let i = 0; i < bytes.length; i++) bytes[i] = nextBits() >>> 24;
  return array;
});

wrap(Crypto.prototype, "randomUUID", () =>
  "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) =>
    (place === "x" ? nextBits() >>> 28 : 8 + (nextBits() >>> 30)).toString(16),
  ),
);

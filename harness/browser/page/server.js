// What a stepped page does for a game with a server: it tells the server the time, gives up on
// requests that the server holds open, and waits for the messages that its own doings bring about.

const HELD_AFTER = 10_000;
const SLOW = 2000;
const TICK_HEADER = "X-Fogbox-Tick";

world.heldPaths ??= new Set(config.heldPaths);
world.slowPaths ??= new Map();

const ownPath = (address) => {
  const url = URL.parse(address, window.document?.baseURI ?? location.href);
  return config.hasServer && url?.origin === origin ? url.pathname : null;
};

/** The request that `fetch` would make, with the time on it. Null if it is not for the server. */
function stamped(args) {
  if (!ownPath(args[0] instanceof Request ? args[0].url : args[0])) return null;
  try {
    const request = new Request(...args);
    request.headers.set(TICK_HEADER, world.tick);
    return request;
  } catch {
    return null;
  }
}

/**
 * Treat a transfer as a request to the server, and `send` it once earlier writes have been
 * answered: side by side they would arrive in any order. A long poll is waited for only once.
 */
function asRequest(transfer, method, address, send) {
  const [path, began, earlier] = [ownPath(address), native.now(), world.lastWrite];
  if (!path || !transfer.end) return send();
  const isGet = method.toUpperCase() === "GET";
  let answered = () => {};
  if (!isGet) {
    const write = (world.lastWrite = new native.Promise((done) => (answered = done)));
    write.then(() => world.lastWrite === write && (world.lastWrite = null));
  }
  transfer.onEnd = answered;
  // One slow answer may be a busy machine's. Two that are each followed at once by more are a poll.
  const slow = world.slowPaths.get(path);
  const streak = slow?.tick === world.tick ? slow.streak : 0;
  if (isGet && streak >= 2) world.heldPaths.add(path);
  if (isGet) transfer.patience = world.heldPaths.has(path) ? 0 : HELD_AFTER;
  if (isGet && world.heldPaths.has(path)) world.hasStreams = true;
  transfer.onLate = () => (isGet ? world.heldPaths.add(path) : answered());
  transfer.onDelivery = () => {
    answered();
    const isSlow = isGet && native.now() - began > SLOW;
    if (isSlow) world.slowPaths.set(path, { tick: world.tick, streak: streak + 1 });
    if (world.hasStreams) world.expectsMessages = true;
  };
  return earlier ? earlier.then(send) : send();
}

function awaitMessages() {
  const opening = (construct) => {
    const stream = construct();
    world.hasStreams = true;
    const transfer = enqueue(() => stream.readyState !== stream.CONNECTING);
    transfer.patience = HELD_AFTER;
    transfer.onDelivery = () => (world.expectsMessages = true);
    stream.addEventListener("error", () => transfer.end(), { once: true });
    return stream;
  };
  wrapClass("WebSocket", opening);
  wrapClass("EventSource", opening);
  wrap(WebSocket.prototype, "send", (original) => ((world.expectsMessages = true), original()));
}

if (stepped && config.hasServer) awaitMessages();

// The files that script.py lists are joined into one function, which runs in every frame before the
// game's own scripts. `config` is its argument. Same-origin frames share one `world`.

const isTop = window === top;

function inheritedWorld() {
  try {
    return isTop ? null : top.__fogbox;
  } catch {
    return null;
  }
}

const inherited = inheritedWorld();
const world = inherited ?? {
  tick: config.tick,
  now: (config.tick * 1000) / 60,
  documents: config.documents,
  frames: new Set(),
  timers: new Map(),
  lastId: 0,
  timerDepth: 0,
  transfers: [],
  workers: new Set(),
  videos: new Set(),
  unheld: 0,
  messages: 0,
  clipboard: {},
  notes: { unstepped: new Set(), blocked: new Set() },
  leaving: null,
  sample() {},
};
Object.defineProperty(window, "__fogbox", { value: world });

// Ticks cannot reach a frame of another origin, so it keeps real time.
const stepped = config.stepped && (isTop || Boolean(inherited));

// What this frame does on each tick. The files that follow fill it in.
const frame = { window, isLive: () => document.defaultView !== null, isNew: true };
world.frames.add(frame);

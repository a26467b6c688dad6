// What world.js is to a frame, for a worker. Its owner has put `config` in the worker's name.

const window = self;
const isTop = false;
const stepped = true;

// Time stands still while a worker computes, so a search with a deadline would never end. Past
// this many readings, each one moves the worker's own clock on by a millisecond.
const FREE_READS = 100;
// A clock that moves shows that the worker has not hung, until it is this far ahead.
const LONGEST_SEARCH = 30_000;
const clock = { at: -1, reads: 0, latest: 0, turnBegan: 0, toldAt: 0 };

const world = {
  name: config.name,
  tick: config.tick,
  now: config.now,
  frames: new Set(),
  timers: new Map(),
  lastId: 0,
  timerDepth: 0,
  transfers: [],
  workers: new Set(),
  unheld: 0,
  messages: 0,
  notes: { unstepped: new Set(), blocked: new Set() },
  owner: {},
  sample() {},
  readClock() {
    if (clock.at !== world.now) [clock.at, clock.reads] = [world.now, 0];
    if (world.owner.shares) {
      // A thread may stay in one turn for good.
      const waited = Math.max(0, native.now() - clock.turnBegan - THREAD_PATIENCE);
      return (clock.latest = Math.max(clock.latest, world.now + waited));
    }
    clock.latest = Math.max(clock.latest, world.now);
    if (++clock.reads <= FREE_READS) return clock.latest;
    if (clock.latest - world.now < LONGEST_SEARCH) tellBusy();
    return ++clock.latest;
  },
};

const frame = { window, isLive: () => !world.isClosing, animate: () => false };
world.frames.add(frame);

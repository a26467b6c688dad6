// The files of this folder are joined into one function, which runs in every frame before the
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

const native = {
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  setInterval: setInterval.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  postTask: scheduler.postTask.bind(scheduler),
  now: performance.now.bind(performance),
  Promise,
  stringify: JSON.stringify,
};

const unstepped = (what) => world.notes.unstepped.add(what);
const blocked = (what) => world.notes.blocked.add(what);

/** Replace a method by `replacement(callOriginal, self, args)`. */
function wrap(owner, name, replacement) {
  if (typeof owner?.[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) =>
      replacement((given = args) => Reflect.apply(original, self, given), self, args),
  });
}

/** Replace a constructor by `replacement(construct, args)`. */
function wrapClass(name, replacement) {
  if (!window[name]) return;
  window[name] = new Proxy(window[name], {
    construct: (original, args, target) =>
      replacement((given = args) => Reflect.construct(original, given, target), args),
  });
}

function wrapSetter(owner, name, replacement) {
  const { set } = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, {
    set(value) {
      replacement((given = value) => set.call(this, given), this, value);
    },
  });
}

const defineGetter = (owner, name, get) =>
  Object.defineProperty(owner, name, { get, configurable: true });

const listeners = [];

/** Hear the browser's own events before any listener of the game does. */
function intercept(types, listener) {
  for (const type of types.split(" ")) {
    const options = { capture: true, passive: type === "wheel" };
    listeners.push([type, (event) => event.isTrusted && listener(event), options]);
    addEventListener(...listeners.at(-1));
  }
}

// Rewriting a document removes its window's listeners.
for (const name of ["open", "write", "writeln"]) {
  wrap(Document.prototype, name, (original) => {
    const result = original();
    for (const each of listeners) addEventListener(...each);
    return result;
  });
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// A game that is over for only a moment is caught between one input event and the next.
intercept("keydown keypress keyup input change pointerdown mousedown", () => world.sample());
intercept("pointerup mouseup click dblclick pointermove submit", () => world.sample());

// The caret and a busy progress bar move by real time, the window's own scroll bars would cover
// part of the game, and a calendar would open where no screenshot shows it.
const sheetText = `* { caret-animation: manual !important }
  progress:indeterminate { appearance: none !important }
  :root { scrollbar-width: none !important }
  ::-webkit-calendar-picker-indicator { display: none !important }`;
const sheets = new WeakMap();
frame.restyle = () => {
  if (!sheets.has(document)) {
    sheets.set(document, new CSSStyleSheet());
    sheets.get(document).replaceSync(sheetText);
  }
  const sheet = sheets.get(document);
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
};
frame.restyle();

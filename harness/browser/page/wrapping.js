// What the other files use to change the browser's own functions, in a frame or in a worker.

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

// Records of release 0.1 replay by its rules, under which workers and sound kept real time.
const hasReleasedRules = config.timeRules === 1;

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
  if (!owner) return;
  const { set } = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, {
    set(value) {
      replacement((given = value) => set.call(this, given), this, value);
    },
  });
}

function wrapGetter(owner, name, replacement) {
  const { get } = Object.getOwnPropertyDescriptor(owner, name);
  defineGetter(owner, name, function () {
    return replacement(() => get.call(this), this);
  });
}

const defineGetter = (owner, name, get) =>
  owner && Object.defineProperty(owner, name, { get, configurable: true });

const listeners = [];

/** Hear the browser's own events before any listener of the game does. */
function intercept(types, listener) {
  for (const type of types.split(" ")) {
    const options = { capture: true, passive: type === "wheel" };
    listeners.push([type, (event) => event.isTrusted && listener(event), options]);
    addEventListener(...listeners.at(-1));
  }
}

/** Runs the puzzle that the page's `?NAME` names, and passes it the mouse and its listed keys. */
const puzzle = (() => {
  const SIDE = 640;
  const CURSOR_KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Enter"];
  const [PRESS, DRAG, RELEASE] = [0, 1, 2];
  const canvas = document.querySelector("canvas");
  let core, rules, palette, reported, secret, held, isStale;

  const memory = {
    integers: (address, count) => new Int32Array(core.memory.buffer, address, count),
    text(address) {
      const bytes = new Uint8Array(core.memory.buffer, address);
      return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
    },
    colour(index) {
      const parts = new Float32Array(core.memory.buffer, palette + 12 * index, 3);
      return `rgb(${Array.from(parts, (part) => Math.round(255 * part))})`;
    },
    store(text) {
      const bytes = new TextEncoder().encode(`${text}\0`);
      const address = core.allocate(bytes.length);
      new Uint8Array(core.memory.buffer).set(bytes, address);
      return address;
    },
  };

  const supplied = {
    ...drawingOn(canvas, document.querySelector("p"), memory),
    page_secret: () => secret(),
    page_report: (value) => reported.push(value),
    emscripten_notify_memory_growth() {},
  };
  // The rest is for printing, and for the message of a failed assertion.
  const missing = (name) => () => {
    throw new Error(`The puzzle called ${name}`);
  };
  const imports = new Proxy(supplied, { get: (known, name) => known[name] ?? missing(name) });

  function repaintIf(hasChanged) {
    if (!hasChanged || isStale) return;
    isStale = true;
    queueMicrotask(() => {
      isStale = false;
      core.paint();
    });
  }

  function point({ clientX, clientY }, phase, button) {
    const [x, y] = [clientX - canvas.offsetLeft, clientY - canvas.offsetTop].map(Math.floor);
    repaintIf(core.mouse(x, y, phase, button));
  }

  canvas.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (rules && held === undefined && event.button <= 2) point(event, PRESS, (held = event.button));
  });
  addEventListener("mousemove", (event) => held !== undefined && point(event, DRAG, held));
  addEventListener("mouseup", (event) => {
    if (event.button !== held) return;
    held = undefined;
    point(event, RELEASE, event.button);
  });
  addEventListener("contextmenu", (event) => event.preventDefault());

  // Only listed keys reach the puzzle, which keeps out its hint keys, present and future.
  addEventListener("keydown", (event) => {
    event.preventDefault();
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!rules?.keys.includes(key) || event.ctrlKey || event.altKey || event.metaKey) return;
    if (key === "u") repaintIf(core.undo());
    else if (CURSOR_KEYS.includes(key)) repaintIf(core.cursor(CURSOR_KEYS.indexOf(key)));
    else repaintIf(core.character((key === "Backspace" ? "\b" : key).charCodeAt(0), rules.keypad));
  });

  return {
    async deal(given, preset, secretRandom) {
      const program = await fetch(`${location.search.slice(1)}.wasm`);
      const module = new WebAssembly.Module(await program.arrayBuffer());
      core = new WebAssembly.Instance(module, new Proxy({}, { get: () => imports })).exports;
      core._initialize();
      secret = secretRandom;
      core.deal(memory.store(preset), memory.store(Math.random()), SIDE);
      palette = core.colours();
      Object.assign(canvas, { width: core.width(), height: core.height() });
      canvas.style.left = `${(SIDE - canvas.width) >> 1}px`;
      canvas.style.top = `${(SIDE - canvas.height) >> 1}px`;
      core.paint();
      rules = given;
    },
    outcome: () => (rules ? core.outcome() : 0),
    moves: () => core.moves(),
    description: () => memory.text(core.description()),
    answer: () => memory.text(core.answer()),
    /** The numbers of `hidden` or `revealed`, as frontend/insight.c gives them. */
    report(what) {
      reported = [];
      core[what]();
      return reported;
    },
    /** The move that a click at this place in the window would have made at the start. */
    probe(x, y, button) {
      [x, y] = [x - canvas.offsetLeft, y - canvas.offsetTop];
      const isInside = x >= 0 && y >= 0 && x < canvas.width && y < canvas.height;
      return isInside ? memory.text(core.probe(x, y, button)) : "";
    },
  };
})();

// Turns a person's keyboard and mouse into whole calls. A call leaves nothing held down,
// so each is sent on release.
import { byId } from "./dom.js";

const TAP_MS = 250;
const DRAG_PIXELS = 5;
const WHEEL_MS = 120;
const MODIFIERS = { Control: "ctrlKey", Alt: "altKey", Shift: "shiftKey" };
const BUTTONS = ["left", "middle", "right"];

const ticksIn = (ms) => Math.round((ms * 60) / 1000);
const spelled = (key) => (key === " " ? "Space" : key);

// `act(tool, args)` sends a call; `bounds(tool, name)` is a parameter's schema, if it is offered.
export function listen(screen, { act, bounds }) {
  const frame = byId("frame");
  const trail = byId("overlay").querySelector("polyline");
  const down = new Map();
  let gesture = null;
  let wheel = null;

  const isHeld = (press) => performance.now() - press.since > TAP_MS;

  function showHeld() {
    const held = [...down.values()].filter((press) => !press.spent && isHeld(press));
    const ticks = held.length && ticksIn(performance.now() - held[0].since);
    byId("holding").value = ticks ? `${held.map((press) => spelled(press.key)).join("+")} for ${ticks} ticks` : "";
    if (down.size) requestAnimationFrame(showHeld);
  }

  function spend(presses) {
    for (const press of presses) press.spent = true;
    return presses.map((press) => spelled(press.key));
  }

  screen.addEventListener("keydown", (event) => {
    if (event.key === "F2") return screen.blur();
    if (event.metaKey || /^(F\d+|Dead|CapsLock|AltGraph)$/.test(event.key)) return;
    event.preventDefault();
    if (event.repeat) return;
    const modifiers = Object.keys(MODIFIERS).filter((name) => event[MODIFIERS[name]] && name !== event.key);
    spend([...down.values()].filter((press) => modifiers.includes(press.key)));
    // A character already says that Shift was down.
    const isCharacter = /^\S$/u.test(event.key);
    const before = modifiers.filter((name) => !(isCharacter && name === "Shift"));
    down.set(event.code, { key: event.key, before, since: performance.now() });
    if (down.size === 1) showHeld();
  });

  screen.addEventListener("keyup", (event) => {
    const press = down.get(event.code);
    down.delete(event.code);
    if (!press || press.spent) return;
    // Keys that merely overlap, as in fast typing, are no chord.
    const others = spend([...down.values()].filter((other) => isHeld(other) && !(other.key in MODIFIERS)));
    const key = [...press.before, ...others, spelled(press.key)].join("+");
    act("press", isHeld(press) ? { key, ticks: ticksIn(performance.now() - press.since) } : { key });
  });
  screen.addEventListener("blur", () => down.clear());

  function pointAt({ clientX, clientY }) {
    const box = frame.getBoundingClientRect();
    const within = (share, size) => Math.min(Math.max(Math.floor(share * size), 0), size - 1);
    return {
      x: within((clientX - box.left) / box.width, frame.naturalWidth),
      y: within((clientY - box.top) / box.height, frame.naturalHeight),
    };
  }

  function point(tool, args) {
    const hold = spend([...down.values()]);
    act(tool, hold.length ? { ...args, hold } : args);
  }

  screen.addEventListener("contextmenu", (event) => event.preventDefault());
  screen.addEventListener("pointerdown", (event) => {
    screen.setPointerCapture(event.pointerId);
    gesture = { from: event, path: [pointAt(event)], moved: false };
  });
  screen.addEventListener("pointermove", (event) => {
    if (!gesture) return;
    const { from, path } = gesture;
    gesture.moved ||= Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > DRAG_PIXELS;
    path.push(pointAt(event));
    trail.setAttribute("points", path.map(({ x, y }) => `${x},${y}`).join(" "));
  });
  screen.addEventListener("pointerup", (event) => {
    if (!gesture) return;
    const { from, path, moved } = gesture;
    const [first, last, mode] = [path[0], pointAt(event), byId("mode").value];
    const button = from.button ? { button: BUTTONS[from.button] } : {};
    gesture = null;
    trail.removeAttribute("points");
    if (mode === "hover") point("hover", last);
    else if (mode === "look") point("hover", { dx: last.x - first.x, dy: last.y - first.y });
    else if (moved && bounds("drag", "path")) point("drag", { path: thinned([...path, last], bounds("drag", "path").maxItems), ...button });
    else point("click", { ...first, ...button, ...(mode === "double" && { count: 2 }) });
  });

  // The notches of one turn of the wheel make one call.
  screen.addEventListener("wheel", (event) => {
    if (!bounds("scroll", "dy")) return;
    event.preventDefault();
    clearTimeout(wheel?.timer);
    const [dx, dy] = [(wheel?.dx ?? 0) + event.deltaX, (wheel?.dy ?? 0) + event.deltaY];
    const timer = setTimeout(() => {
      wheel = null;
      const at = bounds("scroll", "x") ? pointAt(event) : {};
      point("scroll", { ...at, ...(dx && { dx: Math.round(dx) }), dy: Math.round(dy) });
    }, WHEEL_MS);
    wheel = { dx, dy, timer };
  }, { passive: false });
}

function thinned(path, most) {
  if (path.length <= most) return path;
  return Array.from({ length: most }, (_, index) => path[Math.round((index * (path.length - 1)) / (most - 1))]);
}

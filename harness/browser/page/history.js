// The browser's history, on a track that has `back`. There is one tab, so what asks for a new one
// opens in place. Without `back` that would strand the player, and so it stays shut.

// As in a browser, a page may open a tab for five seconds after a click or a key.
const OPENING_TICKS = 300;

/** Move this frame along its own history. False if the entry is not there. */
frame.traverse = (steps) => {
  const entry = navigation.currentEntry && navigation.entries()[navigation.currentEntry.index + steps];
  if (!entry) return false;
  if (isTop && !entry.sameDocument) {
    world.leaving = { url: entry.url ?? location.href, key: entry.key };
    return true;
  }
  const start = () => traverseTo(entry.key).finished.catch(() => {});
  if (!stepped) return Boolean(start());
  // The browser does this in its own time, so it begins only when the stepper waits for it.
  let started;
  const transfer = enqueue(() => void (started ??= start().then(() => transfer.end())));
  return true;
};
const traverseTo = navigation.traverseTo.bind(navigation);

/** The browser's Back. It undoes a frame's move if that was the latest. */
world.goBack ??= () => {
  for (let mover; (mover = world.movers.pop()); ) {
    const owner = [...world.frames].find((each) => each.window === mover && each.isLive());
    if (owner?.traverse(-1)) return;
  }
  frame.traverse(-1);
};
world.movers ??= [];

/** Runs `act` once the page's own listeners have let the event take its default action. */
function unlessPrevented(event, act) {
  const done = new AbortController();
  const path = event.composedPath();
  const last = (seen) => {
    if (seen === event && !event.cancelBubble && seen.currentTarget !== path.at(-1)) return;
    done.abort();
    if (seen === event && !event.defaultPrevented) act();
  };
  for (const node of path) node.addEventListener(event.type, last, { signal: done.signal });
}

const hasFrame = (name) => [...world.frames].some((each) => each.isLive() && each.window.name === name);
const isNewTab = (target) => !/^(_self|_top|_parent|)$/i.test(target) && !hasFrame(target);
const targetOf = (node) =>
  node.getAttribute("target") ?? document.querySelector("base[target]")?.target ?? "";
const mayOpen = () => world.tick - world.lastInput <= OPENING_TICKS;

function openInPlace(address) {
  const url = address && URL.parse(address, document.baseURI);
  if (!url || !mayOpen() || !/^https?:$/.test(url.protocol)) return blocked("pop-up");
  top.location.href = url.href;
}

function followInPlace(event) {
  const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
  if (!link || link.hasAttribute("download") || event.button > 1) return;
  unlessPrevented(event, () => {
    if (!(event.button || event.ctrlKey || event.shiftKey || isNewTab(targetOf(link)))) return;
    event.preventDefault();
    openInPlace(link.getAttribute("href"));
  });
}

/** Aim a form at this tab, and give the function that undoes it. */
function aimInPlace(form, button) {
  const [node, name] = button?.hasAttribute("formtarget") ? [button, "formtarget"] : [form, "target"];
  const given = node.getAttribute(name);
  if (!isNewTab(given ?? targetOf(form)) || !mayOpen()) return () => {};
  node.setAttribute(name, "_top");
  return () => (given === null ? node.removeAttribute(name) : node.setAttribute(name, given));
}

if (config.hasHistory) {
  const go = (steps) => {
    if (steps === -1) world.goBack();
    else frame.traverse(steps);
  };
  wrap(History.prototype, "back", () => go(-1));
  wrap(History.prototype, "forward", () => go(1));
  wrap(History.prototype, "go", (original, _, [steps]) => (steps | 0 ? go(steps | 0) : original()));

  // A move to another document cannot be cancelled once begun, so the host must hear of it first.
  const stepsTo = {
    back: () => -1,
    forward: () => 1,
    traverseTo: (key) => navigation.entries().findIndex((each) => each.key === key) - navigation.currentEntry.index,
  };
  for (const [name, count] of Object.entries(isTop ? stepsTo : {})) {
    wrap(Navigation.prototype, name, (original, _, [key]) => {
      const entry = navigation.entries()[navigation.currentEntry.index + count(key)];
      if (!entry || entry.sameDocument) return original();
      frame.traverse(count(key));
      const never = new native.Promise(() => {});
      return { committed: never, finished: never };
    });
  }

  navigation.addEventListener("currententrychange", ({ navigationType }) => {
    if (navigationType === "push") world.movers.push(window);
  });
  if (!isTop && navigation.activation?.navigationType === "push") world.movers.push(window);

  intercept("mousedown keydown", () => (world.lastInput = world.tick));
  for (const type of ["click", "auxclick"]) addEventListener(type, followInPlace, true);
  wrap(HTMLElement.prototype, "click", (original, node) => {
    // No event reaches the window from a link that is in no document.
    if (!node.isConnected) node.addEventListener("click", followInPlace, { capture: true, once: true });
    return original();
  });
  const submitInPlace = (event) =>
    unlessPrevented(event, () => native.postTask(aimInPlace(event.target, event.submitter)));
  addEventListener("submit", submitInPlace, true);
  wrap(HTMLFormElement.prototype, "submit", (original, form) => {
    const undo = aimInPlace(form);
    original();
    undo();
  });
}

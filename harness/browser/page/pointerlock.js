// A headless browser has no pointer to lock, so the lock is kept here. While it holds, the host
// reports movement through `world.lock.move`, and buttons go to the locked element.

function setLock(element) {
  if (element === (world.lock?.element ?? null)) return;
  const move = (movementX, movementY, details) => {
    const init = { ...details, movementX, movementY, bubbles: true, cancelable: true, view: window };
    element.dispatchEvent(new PointerEvent("pointermove", { ...init, pointerType: "mouse" }));
    element.dispatchEvent(new MouseEvent("mousemove", init));
  };
  world.lock = element && { element, move };
  const later = stepped ? schedule : native.setTimeout;
  later(() => document.dispatchEvent(new Event("pointerlockchange", { bubbles: true })), 0);
}

Element.prototype.requestPointerLock = async function () {
  setLock(this);
};
Document.prototype.exitPointerLock = () => setLock(null);
defineGetter(Document.prototype, "pointerLockElement", function () {
  if (world.lock && !world.lock.element.isConnected) setLock(null);
  return world.lock?.element.ownerDocument === this ? world.lock.element : null;
});

intercept("pointerdown mousedown pointerup mouseup click dblclick contextmenu wheel", (event) => {
  const element = document.pointerLockElement;
  if (!element || event.composedPath().includes(element)) return;
  event.stopImmediatePropagation();
  element.dispatchEvent(new event.constructor(event.type, event));
});

intercept("keydown", (event) => {
  if (event.key !== "Escape" || !world.lock) return;
  swallow(event);
  setLock(null);
});

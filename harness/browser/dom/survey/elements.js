// Finds the elements that have anything in the viewport.

// A form's fields hide its own members, even from this world.
const nextSibling = Function.call.bind(Object.getOwnPropertyDescriptor(Node.prototype, "nextSibling").get);
const isShadowed = (form) => Object.getOwnPropertyNames(form)
  .some((name) => (name in Element.prototype && name !== "id" && name !== "role") || /^(offset|owner)[A-Z]/.test(name));

// Measuring what the browser has skipped would make it lay that out.
const isRendered = (element) => element.checkVisibility({ contentVisibilityAuto: true });
const skipsContents = (element, computed, isNear) =>
  computed.contentVisibility === "hidden" || (computed.contentVisibility === "auto" && !isNear) ||
  (element.localName === "details" && !element.open);

// The element with what it has in the viewport, or null if that is nothing.
function visit(element, ordinal, around = null) {
  const box = around ?? element.getBoundingClientRect();
  const isNear = distanceOf(box) < NEAR;
  let computed = null;
  let children = [];
  // An element that was not looked at last time may have scrolled unseen.
  const wasWatched = offsets.has(element);
  for (let child = element.firstChild, place = 0; child; child = nextSibling(child)) {
    const known = wasWatched && farUntil.get(child);
    if (known?.scrolled > scrolled) {
      nearest = Math.min(nearest, known.scrolled - scrolled + NEAR);
      place = known.place;
      continue;
    }
    if (child instanceof HTMLFormElement) need(!isShadowed(child));
    const [{ nodeType }, outside] = [child, nearest];
    const isElement = nodeType === Node.ELEMENT_NODE;
    const mayShow = nodeType === Node.TEXT_NODE && child.data.trim();
    let found = null;
    nearest = Infinity;
    if (isElement && isRendered(child)) found = visit(child, place++);
    else if ((isElement || mayShow) && !skipsContents(element, (computed ??= getComputedStyle(element)), isNear)) {
      if (mayShow) found = element.ownerSVGElement ? null : textIn(child, computed);
      else if (getComputedStyle(child).display === "contents") found = visit(child, place, box);
    }
    if (found) children.push(found);
    if ((isElement || mayShow) && (isNear || farUntil.has(child)))
      farUntil.set(child, { scrolled: scrolled + nearest - NEAR, place });
    nearest = Math.min(nearest, outside);
  }
  if (!(isNear || children.length)) return null;
  computed ??= getComputedStyle(element);
  const look = looks.get(element) ?? { generated: generatedIn(element, computed, ordinal) };
  looks.set(element, look);
  children = [...look.generated, ...children];
  if (!children.length && (around || distanceOf(box) >= 0)) return null;
  // A script's bounds for a part of a drawing leave out its stroke.
  if (element.ownerSVGElement) need(!element.matches("a, foreignObject, [role], [tabindex], [aria-label]"));
  if (element.localName === "select") need(!computed.appearance.startsWith("base"));
  const style = (look.style ??= styleOf(computed));
  return { element, name: element.nodeName, box: around ? null : box, style, children };
}

// A survey describes what lies in the viewport, in the form of a DOMSnapshot. It only reads, and
// gives up on whatever a script cannot measure as the browser's snapshot does.

const NEAR = 200; // Pixels by which generated content may stray from its element.
const GIVE_UP = Symbol();
let width, height, names, surveyed, renumbers, nearest;
// These are kept while the page only scrolls: the scroll offsets of the last survey's elements,
// the pixels scrolled in all, how far that may go before a node could be near, and styles.
let offsets, scrolled, farUntil, looks, styles;

function need(condition) {
  if (!condition) throw GIVE_UP;
}

// From the viewport; below zero for what reaches into it.
function distanceOf(box) {
  const distance = Math.max(box.top - height, -box.bottom, box.left - width, -box.right);
  nearest = Math.min(nearest, distance);
  return distance;
}

// While nothing is styled or laid out anew, nothing moves further than the page has scrolled.
function addScrolling() {
  for (const [element, [left, top]] of offsets) {
    const way = Math.abs(element.scrollLeft - left) + Math.abs(element.scrollTop - top);
    if (!way) continue;
    const { width, height } = element.getBoundingClientRect();
    const scale = Math.max(1, width / element.offsetWidth || 1, height / element.offsetHeight || 1);
    scrolled += element === document.scrollingElement ? way : way * scale;
  }
}

function styleOf(computed) {
  const values = names.map((name) => computed.getPropertyValue(name));
  const key = values.join("\n");
  if (!styles.has(key)) {
    const style = Object.fromEntries(names.map((name, at) => [name, values[at]]));
    need(style.zoom === "1" && /^auto( auto)?$/.test(style.columns));
    styles.set(key, style);
  }
  return styles.get(key);
}

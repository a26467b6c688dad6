// The lines of a text node.

const MOST_FRAGMENTS = 400; // Finding where a text's lines begin takes quadratic time.
const LONGEST_INITIAL = 3; // A ::first-letter takes punctuation along.
const range = new Range();

function boxesOf(node, start, end) {
  range.setStart(node, start);
  range.setEnd(node, end);
  const boxes = [];
  // A line with an ellipsis comes twice: whole, and as it is cut.
  for (const box of range.getClientRects()) {
    const last = boxes.at(-1);
    if (box.width && !(last?.top === box.top && last.left <= box.left && box.right <= last.right))
      boxes.push(box);
  }
  return boxes;
}

// The least offset at which `holds` does, or else `high`.
function bisect(low, high, holds) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// The start, end and box of each stretch that is laid out in one piece.
function* stretches(node, boxes, collapses) {
  const { data } = node;
  if (boxes.length === 1 && /^\S+( \S+)*$/.test(data)) return yield [0, data.length, boxes[0]];
  // Of several spaces, only the first can be left.
  const runs = data.matchAll(collapses ? /[ \t\r\n]?(?:[^ \t\r\n]+[ \t\r\n]?)+/g : /[^\n]+/g);
  const isLaidOut = (at) => !/\s/.test(data[at]) || boxesOf(node, at, at + 1).length;
  for (const { 0: run, index } of runs) {
    const last = index + run.length;
    for (let start = index, end; start < last; start = end) {
      while (start < last && !isLaidOut(start)) start++;
      if (start === last) break;
      const isSplit = (at) => boxesOf(node, start, at + 1).length > 1;
      end = isSplit(last - 1) ? bisect(start + 1, last, isSplit) : last;
      let stop = end;
      while (stop > start + 1 && !isLaidOut(stop - 1)) stop--;
      const [box] = boxesOf(node, start, stop);
      if (box) yield [start, stop, box];
    }
  }
}

function asPainted(node, computed) {
  const { data, parentElement } = node;
  const change = computed.textTransform;
  if (change === "none") return data;
  need(/^[\0-\x7f]*$/.test(data) && !parentElement.matches(":lang(tr), :lang(az), :lang(nl)"));
  if (change === "uppercase") return data.toUpperCase();
  if (change === "lowercase") return data.toLowerCase();
  const startsWord = /^[^a-z]/.test(data) || !(node.previousSibling || /^inline$|contents/.test(computed.display));
  need(change === "capitalize" && startsWord && /^[a-z\d\s-]*$/i.test(data));
  return data.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

function hasInitial(element) {
  for (; element; element = element.parentElement) {
    const [own, initial] = [getComputedStyle(element), getComputedStyle(element, "::first-letter")];
    if (own.font !== initial.font || own.color !== initial.color) return true;
    if (element.previousElementSibling && own.display !== "inline") break;
  }
  return false;
}

function textIn(node, computed) {
  const boxes = boxesOf(node, 0, node.length);
  if (!boxes.some((box) => distanceOf(box) < 0)) return null;
  need(boxes.length <= MOST_FRAGMENTS && computed.webkitTextSecurity === "none");
  need(computed.writingMode === "horizontal-tb" && !/[\u00ad\u0590-\u08ff\u200e-\u200f\u202a-\u202e\u2066-\u2069]/.test(node.data));
  const collapses = /collapse|preserve-breaks/.test(computed.whiteSpaceCollapse);
  const lines = [...stretches(node, boxes, collapses)];
  if (lines.length && lines[0][1] - lines[0][0] <= LONGEST_INITIAL) need(!hasInitial(node.parentElement));
  return { name: "#text", text: asPainted(node, computed), lines, children: [] };
}

// What the host asks for.

const serials = new WeakMap();
let serialCount = 0;

function describe(root, styleNames) {
  const strings = new Map();
  const used = new Map();
  const indexIn = (table, key) => table.get(key) ?? table.set(key, table.size).size - 1;
  const string = (text) => indexIn(strings, text);
  const [x, y] = [scrollX, scrollY];
  const bounds = (box) => {
    const [left, top] = [Math.floor(box.left * 64) / 64, Math.floor(box.top * 64) / 64];
    return [left + x, top + y, Math.ceil(box.right * 64) / 64 - left, Math.ceil(box.bottom * 64) / 64 - top];
  };
  const nodes = { parentIndex: [-1], nodeType: [Node.DOCUMENT_NODE], nodeName: [string("#document")],
    attributes: [[]], serials: [0] };
  const layout = { nodeIndex: [], bounds: [], text: [], styles: [], paintOrders: [] };
  const textBoxes = { layoutIndex: [], bounds: [], start: [], length: [] };
  const generated = [];

  function add(node, parent, parentStyle) {
    const { element, lines } = node;
    const [index, entry] = [nodes.parentIndex.push(parent) - 1, layout.nodeIndex.length];
    nodes.nodeType.push(lines ? Node.TEXT_NODE : Node.ELEMENT_NODE);
    nodes.nodeName.push(string(node.name));
    nodes.attributes.push(element?.getAttributeNames()
      .flatMap((name) => [string(name), string(element.getAttribute(name) ?? "")]) ?? []);
    if (element && !serials.has(element)) serials.set(element, ++serialCount);
    if (element) surveyed.set(serials.get(element), element);
    nodes.serials.push(serials.get(element) ?? 0);
    if (node.box !== null) {
      layout.nodeIndex.push(index);
      layout.bounds.push(node.box ? bounds(node.box) : [0, 0, 0, 0]);
      layout.text.push(lines ? string(node.text) : -1);
      layout.styles.push(indexIn(used, node.style ?? parentStyle));
      layout.paintOrders.push(node.layer.order);
    }
    if ("says" in node) generated.push([entry, node.says]);
    for (const [start, end, box] of lines ?? []) {
      textBoxes.layoutIndex.push(entry);
      textBoxes.bounds.push(bounds(box));
      textBoxes.start.push(start);
      textBoxes.length.push(end - start);
    }
    for (const child of node.children) add(child, index, node.style);
  }

  add(root, 0);
  return {
    document: { nodes, layout, textBoxes, scrollOffsetX: x, scrollOffsetY: y },
    generated,
    styles: [...used.keys()].map((style) => styleNames.map((name) => string(style[name]))),
    strings: [...strings.keys()],
  };
}

function survey(styleNames, viewport, hasOnlyScrolled) {
  [width, height] = viewport;
  [surveyed, renumbers] = [new Map(), null];
  names = [...new Set([...styleNames, ...OWN_STYLES])];
  if (hasOnlyScrolled) addScrolling();
  else [offsets, scrolled, farUntil, looks, styles] = [new Map(), 0, new WeakMap(), new WeakMap(), new Map()];
  nearest = Infinity;
  try {
    const { documentElement } = document;
    need(documentElement && !document.querySelector("dialog:modal, [popover]:popover-open"));
    const root = !document.fullscreenElement && isRendered(documentElement) && visit(documentElement, 0);
    need(root?.box);
    arrange(root, null, null, "");
    number(root.layer, 1);
    // As text, it crosses several times faster.
    return JSON.stringify(describe(root, styleNames));
  } catch (error) {
    if (error === GIVE_UP || error instanceof RangeError) return null;
    throw error;
  } finally {
    offsets = new Map([...surveyed.values()].map((each) => [each, [each.scrollLeft, each.scrollTop]]));
  }
}

const jobs = {
  survey,
  elements: (wanted) => wanted.map((serial) => surveyed.get(serial)),
  count: () => document.evaluate("count(/*/descendant-or-self::node())", document).numberValue,
};
const run = (job, ...given) => jobs[job](...given);

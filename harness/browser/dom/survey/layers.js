// Paint order. A layer is painted after those behind it, and a node with its nearest layer.

const STACKING = {
  opacity: "1", transform: "none", rotate: "none", scale: "none", translate: "none",
  "offset-path": "none", filter: "none", "clip-path": "none", "mask-image": "none",
  isolation: "auto", "mix-blend-mode": "normal", "backdrop-filter": "none", perspective: "none",
  "transform-style": "flat", "view-transition-name": "none", "content-visibility": "visible",
};
const STACKING_NAMES = Object.keys(STACKING);
const STACKING_HINTS = /paint|layout|strict|content\b|transform|opacity|filter|scale|rotate|translate/;
const OWN_STYLES = [...STACKING_NAMES, "z-index", "contain", "will-change", "backface-visibility"];

function arrange(node, layer, stack, parentDisplay) {
  const { style } = node;
  if (style && node.box !== null && !node.element?.ownerSVGElement) {
    const hasIndex = style["z-index"] !== "auto" && (style.position !== "static" || /flex|grid/.test(parentDisplay));
    const stacks = !layer || hasIndex || /fixed|sticky/.test(style.position) ||
      STACKING_NAMES.some((name) => style[name] !== STACKING[name]) ||
      STACKING_HINTS.test(style.contain + style["will-change"]);
    const isStacked = stacks || style.position !== "static";
    const cuts = style["overflow-y"] !== "visible" && style.display !== "inline" &&
      !/^(BODY|IMG|CANVAS|VIDEO|svg)$/.test(node.name);
    if (isStacked || cuts || style["backface-visibility"] === "hidden") {
      const own = { z: hasIndex ? Number(style["z-index"]) : 0, stacked: [], flowing: [] };
      (isStacked ? stack?.stacked : layer.flowing)?.push(own);
      layer = own;
      if (stacks) stack = own;
    }
  }
  node.layer = layer;
  const display = node.box === null ? parentDisplay : style?.display;
  for (const child of node.children) arrange(child, layer, stack, display);
}

function number(layer, next) {
  layer.order = next++;
  const stacked = layer.stacked.sort((a, b) => a.z - b.z);
  for (const child of [...stacked.filter(({ z }) => z < 0), ...layer.flowing, ...stacked.filter(({ z }) => z >= 0)])
    next = number(child, next);
  return next;
}

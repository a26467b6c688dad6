// What generated content should say. No script can measure it, so the host finds where it lies.

const MARKERS = { disc: "\u2022 ", circle: "\u25e6 ", square: "\u25a0 ",
  "disclosure-open": "\u25be ", "disclosure-closed": "\u25b8 " };

function markerText(element, computed, ordinal) {
  const { listStyleType: type } = computed;
  need(computed.listStyleImage === "none" && getComputedStyle(element, "::marker").content === "normal");
  if (type === "none") return null;
  if (Object.hasOwn(MARKERS, type)) return MARKERS[type];
  const list = element.parentElement;
  need(type === "decimal" && !list.reversed && !(renumbers ??= !!document.querySelector("li[value]")));
  need(computed.counterIncrement === "none" && computed.counterSet === "none");
  return `${(list.start ?? 1) + ordinal}. `;
}

function generatedIn(element, computed, ordinal) {
  const found = [];
  for (const name of ["::before", "::after"]) {
    const own = getComputedStyle(element, name);
    if (/^(none|normal)$/.test(own.content) || own.display === "none") continue;
    const isPicture = /^url\("(\\.|[^"\\])*"\)$/.test(own.content);
    need(isPicture || /^"[^"\\]*"$/.test(own.content));
    found.push({ name, style: styleOf(own), says: isPicture ? "" : own.content.slice(1, -1), children: [] });
  }
  const says = computed.display.includes("list-item") ? markerText(element, computed, ordinal) : null;
  if (says) found.push({ name: "::marker", style: styleOf(getComputedStyle(element, "::marker")), says, children: [] });
  return found;
}

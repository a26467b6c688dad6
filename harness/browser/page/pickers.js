// The browser opens a <select>'s list in a window of its own, which no screenshot shows and no
// click reaches. This list is drawn in the page instead. Other native pickers stay shut.

const ROW_HEIGHT = 18;
const COLOURS = `#000000 #808080 #c0c0c0 #ffffff #ff0000 #800000 #ffa500 #ffff00 #808000 #00ff00
  #008000 #00ffff #008080 #0000ff #000080 #ff00ff #800080`.split(/\s+/);
const LIST_STYLE = `
  [role=listbox] { all: initial; position: fixed; box-sizing: border-box; overflow: hidden auto;
    display: block; border: 1px solid #767676; background: #fff; color: #000; cursor: default;
    font: 13px/${ROW_HEIGHT}px sans-serif; white-space: pre; scrollbar-width: thin }
  [role=listbox] > * { height: ${ROW_HEIGHT}px; padding: 0 4px }
  [role=group] { font-weight: bold }
  [aria-disabled=true] { color: #888 }
  [aria-selected=true] { background: #1967d2; color: #fff }`;

let picker = null;

const isDropDown = (element) =>
  element instanceof HTMLSelectElement &&
  !element.multiple &&
  element.size <= 1 &&
  !element.matches(":disabled") &&
  getComputedStyle(element, "::picker(select)").appearance !== "base-select";

function entriesOf(control) {
  if (control instanceof HTMLInputElement) {
    return COLOURS.map((colour) => ({
      label: colour,
      colour,
      isChosen: control.value === colour,
      choose: () => Reflect.set(HTMLInputElement.prototype, "value", colour, control),
    }));
  }
  const isShown = (element) => getComputedStyle(element).display !== "none";
  return [...control.querySelectorAll("optgroup, option")]
    .filter((element) => isShown(element) && isShown(element.parentElement))
    .map((element) => ({
      label: element.label,
      isGroup: element.localName === "optgroup",
      isChosen: element.selected,
      choose: element.matches("option:enabled") ? () => (element.selected = true) : null,
    }));
}

function rowOf({ label, isGroup, colour, choose }) {
  const row = document.createElement("div");
  row.textContent = label;
  row.role = isGroup ? "group" : "option";
  row.ariaDisabled = String(!isGroup && !choose);
  if (colour) row.style.borderLeft = `${ROW_HEIGHT}px solid ${colour}`;
  return row;
}

function place(list, control, rows) {
  const box = control.getBoundingClientRect();
  const [above, below] = [box.top, innerHeight - box.bottom];
  const wanted = rows * ROW_HEIGHT + 2;
  const opensDown = wanted <= below || below >= above;
  const height = Math.min(wanted, Math.max(opensDown ? below : above, ROW_HEIGHT + 2));
  const pixels = (styles) => {
    for (const [name, value] of Object.entries(styles)) list.style[name] = `${Math.round(value)}px`;
  };
  pixels({ height, minWidth: box.width, maxWidth: innerWidth, left: 0 });
  pixels({
    top: Math.max(0, Math.min(opensDown ? box.bottom : box.top - height, innerHeight - height)),
    left: Math.max(0, Math.min(box.left, innerWidth - list.offsetWidth)),
  });
}

function openPicker(control) {
  closePicker();
  const entries = entriesOf(control);
  const host = document.createElement("fogbox-picker");
  host.style.cssText = "all: initial !important; position: fixed !important";
  host.popover = "manual";
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [new CSSStyleSheet()];
  root.adoptedStyleSheets[0].replaceSync(LIST_STYLE);
  const list = root.appendChild(document.createElement("div"));
  list.role = "listbox";
  for (const entry of entries) entry.row = list.appendChild(rowOf(entry));
  // Outside a modal dialog, everything is inert.
  (control.closest("dialog:modal") ?? document.documentElement).append(host);
  host.showPopover();
  place(list, control, entries.length);
  picker = { control, host, list, entries, typed: "" };
  highlight(entries.find((entry) => entry.isChosen));
}

function highlight(current) {
  if (!current) return;
  picker.current = current;
  for (const entry of picker.entries) entry.row.ariaSelected = String(entry === current);
  const { list } = picker;
  const top = current.row.offsetTop;
  list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + ROW_HEIGHT - list.clientHeight);
}

function closePicker(entry) {
  const control = picker?.control;
  picker?.host.remove();
  picker = null;
  if (!entry?.choose || entry.isChosen) return;
  entry.choose();
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

function pickByKey({ key }) {
  const enabled = picker.entries.filter((entry) => entry.choose);
  const at = enabled.indexOf(picker.current);
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
  if (key in moves) {
    highlight(enabled[Math.max(0, Math.min(enabled.length - 1, at + moves[key]))]);
  } else if (key === "Escape") {
    closePicker();
  } else if (key === "Enter" || key === "Tab" || (key === " " && !picker.typed)) {
    closePicker(picker.current);
  } else if (key.length === 1) {
    const starting = (text) => (entry) => entry.label.toLowerCase().startsWith(text);
    const letter = key.toLowerCase();
    picker.typed = enabled.some(starting(picker.typed + letter)) ? picker.typed + letter : letter;
    const from = at + (picker.typed.length === 1 ? 1 : 0);
    highlight([...enabled.slice(from), ...enabled].find(starting(picker.typed)));
  }
}

/** Do what the browser would after the game's own listeners, unless one of them objects. */
function insteadOfDefault(event, action) {
  if (event.defaultPrevented) return;
  event.preventDefault();
  let objected = false;
  event.preventDefault = () => (objected = true);
  Object.defineProperty(event, "defaultPrevented", { get: () => objected });
  const later = stepped ? schedule : native.setTimeout;
  later(() => objected || action(), 0);
}

// The rest of the click that closed a list belongs to the list too.
let isClosing = false;

intercept("pointerdown mousedown pointerup mouseup click dblclick contextmenu", (event) => {
  const [target] = event.composedPath();
  if (event.type === "pointerdown") isClosing = Boolean(picker);
  if (isClosing && event.detail + event.buttons + event.clientX + event.clientY) {
    event.stopImmediatePropagation();
    if (event.type !== "pointerdown" && target !== picker?.list) event.preventDefault();
    if (event.type !== "mouseup" || !picker || target === picker.list) return;
    const entry = picker.entries.find(({ row }) => row === target);
    if (!entry || entry.choose) closePicker(entry);
  } else if (event.type === "mousedown" && event.button === 0 && isDropDown(target)) {
    insteadOfDefault(event, () => (target.focus(), openPicker(target)));
  } else if (event.type === "click" && target instanceof HTMLInputElement) {
    if (target.type === "color") insteadOfDefault(event, () => openPicker(target));
  }
});

intercept("keydown keypress", (event) => {
  const [target] = event.composedPath();
  const isArrow = event.key === "ArrowDown" || event.key === "ArrowUp";
  const opens = [" ", "F4"].includes(event.key) || (event.altKey && isArrow);
  if (picker) {
    swallow(event);
    pickByKey(event);
  } else if (isDropDown(target) && (opens || event.key === "Enter")) {
    insteadOfDefault(event, () => openPicker(target));
  } else if (opens && /^(date|time|month|week)/.test(target.type)) {
    event.preventDefault();
  }
});

// The bubble on an invalid field comes and goes by real time, so the field only takes the focus.
let isChecking = false;
for (const name of ["Form", "Input", "Select", "TextArea"]) {
  wrap(window[`HTML${name}Element`].prototype, "checkValidity", (original) => {
    isChecking = true;
    const isValid = original();
    isChecking = false;
    return isValid;
  });
}
intercept("invalid", (event) => {
  const field = event.target;
  const first = field.form?.querySelector(":is(input, select, textarea):invalid") ?? field;
  if (!isChecking) insteadOfDefault(event, () => first.focus());
});

HTMLSelectElement.prototype.showPicker = function () {
  openPicker(this);
};
HTMLInputElement.prototype.showPicker = function () {
  if (this.type === "color") openPicker(this);
};

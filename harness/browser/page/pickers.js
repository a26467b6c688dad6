// The browser opens a <select>'s list in a window of its own, which no screenshot shows and no
// click reaches. This list is drawn in the page instead, as are the pop-ups of the next three files.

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
  [aria-selected=true] { background: #1967d2; color: #fff }
  .tinted[role=listbox] { background: #e9e9ed; border-color: #e9e9ed }
  .grid[role=listbox] { display: grid; text-align: center; align-content: start;
    overflow: auto }
  .grid[role=listbox] > * { padding: 0 7px } /* Any closer, and a row reads as one phrase. */`;

let picker = null;

const afterDelay = stepped ? schedule : native.setTimeout;
const setValue = (input, value) => Reflect.set(HTMLInputElement.prototype, "value", value, input);

const isDropDown = (element) =>
  element instanceof HTMLSelectElement &&
  !element.multiple &&
  element.size <= 1 &&
  !element.matches(":disabled") &&
  getComputedStyle(element, "::picker(select)").appearance !== "base-select";

/** An entry can be picked if it has `choose`, or `next`, which gives the list that follows it. */
const canPick = (entry) => Boolean(entry.choose ?? entry.next);

function entriesOf(control) {
  if (control instanceof HTMLInputElement) {
    return COLOURS.map((colour) => ({
      label: colour,
      colour,
      isChosen: control.value === colour,
      choose: () => setValue(control, colour),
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

function rowOf(entry) {
  const { label, isGroup, colour, span } = entry;
  const row = document.createElement("div");
  row.textContent = label;
  row.role = isGroup ? "group" : "option";
  row.ariaDisabled = String(!isGroup && !canPick(entry));
  if (span) row.style.gridColumn = `span ${span}`;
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

/** An empty box above all of the page and beyond its styles. Removing `host` takes it away. */
function drawLayer(owner, role, style) {
  const host = document.createElement("fogbox-picker");
  host.style.cssText = "all: initial !important; position: fixed !important";
  host.popover = "manual";
  const root = host.attachShadow({ mode: "open" });
  const noBackdrop = hasReleasedRules ? "" : ":host::backdrop { display: none !important }";
  root.adoptedStyleSheets = [new CSSStyleSheet()];
  root.adoptedStyleSheets[0].replaceSync(style + noBackdrop);
  const box = root.appendChild(document.createElement("div"));
  box.role = role;
  // Outside a modal dialog, everything is inert.
  (owner.closest("dialog:modal") ?? document.documentElement).append(host);
  host.showPopover();
  return { host, box };
}

function drawList(control, { entries, columns = 1 }) {
  const { host, box: list } = drawLayer(control, "listbox", LIST_STYLE);
  for (const entry of entries) entry.row = list.appendChild(rowOf(entry));
  if (columns > 1) {
    list.className = "grid";
    list.style.gridTemplateColumns = `repeat(${columns}, auto)`;
  }
  const cells = entries.reduce((sum, { span = 1 }) => sum + span, 0);
  place(list, control, Math.ceil(cells / columns));
  return { control, host, list, entries, columns, typed: "" };
}

function openPicker(control, contents = { entries: entriesOf(control) }) {
  closePicker();
  picker = drawList(control, contents);
  highlight(picker.entries.find((entry) => entry.isChosen || entry.isStart));
}

function highlight(current, drawn = picker) {
  if (!current) return;
  drawn.current = current;
  for (const entry of drawn.entries) entry.row.ariaSelected = String(entry === current);
  const { list } = drawn;
  const top = current.row.offsetTop;
  list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + ROW_HEIGHT - list.clientHeight);
}

function closePicker(entry) {
  const control = picker?.control;
  picker?.host.remove();
  picker = null;
  if (entry?.next) openPicker(control, entry.next());
  else if (entry?.choose && !entry.isChosen) commitChoice(control, entry);
}

function commitChoice(control, entry) {
  entry.choose();
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

function pickByKey({ key }) {
  const enabled = picker.entries.filter(canPick);
  const at = enabled.indexOf(picker.current);
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
  const { columns } = picker;
  if (columns > 1) {
    Object.assign(moves, { ArrowDown: columns, ArrowUp: -columns, ArrowRight: 1, ArrowLeft: -1 });
  }
  const shortcut = enabled.find((entry) => entry.key === key);
  if (shortcut) {
    closePicker(shortcut);
  } else if (key in moves) {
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
  afterDelay(() => objected || action(), 0);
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
    if (!entry || canPick(entry)) closePicker(entry);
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
    if (hasReleasedRules) event.preventDefault();
    else insteadOfDefault(event, () => openCalendar(target));
  }
});

HTMLSelectElement.prototype.showPicker = function () {
  openPicker(this);
};
HTMLInputElement.prototype.showPicker = function () {
  if (this.type === "color") openPicker(this);
  else if (hasReleasedRules) return;
  else if (this.type in CALENDARS) openCalendar(this);
  else suggest(this);
};

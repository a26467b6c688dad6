// The suggestions of a <datalist>, as a list of pickers.js. Unlike a <select>'s list, it leaves
// the keyboard with its field, and a click beside it reaches the page.

const MAX_SUGGESTIONS = 512; // As in Chrome.
const SUGGESTING_TYPES = ["text", "search", "url", "tel", "email", "number"];

let suggestingField = null;
let suggestions = null;
// It has had its `change`, which the browser would send again when it loses the focus.
let suggestedField = null;
// Pages often fill the list in answer to what was typed.
const datalistWatcher = new MutationObserver(drawSuggestions);

const hasSuggestions = (field) =>
  field instanceof HTMLInputElement &&
  SUGGESTING_TYPES.includes(field.type) &&
  field.list !== null &&
  field.matches(":read-write");

function suggestionsFor(field) {
  // In a list of addresses, only the last is being typed.
  const start = field.type === "email" && field.multiple ? field.value.lastIndexOf(",") + 1 : 0;
  const [kept, typed] = [field.value.slice(0, start), field.value.slice(start).trim()];
  const matches = (text) => text.toLowerCase().includes(typed.toLowerCase());
  return [...field.list.options]
    .filter(({ disabled, value, label }) => !disabled && value && [value, label].some(matches))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ value, label }) => ({
      label: label && label !== value ? `${value} – ${label}` : value,
      choose: () => setValue(field, kept + value),
    }));
}

function drawSuggestions() {
  suggestions?.host.remove();
  const entries = hasSuggestions(suggestingField) ? suggestionsFor(suggestingField) : [];
  suggestions = entries.length ? drawList(suggestingField, { entries }) : null;
  // White and outlined, with no row marked, it would look like a text area.
  suggestions?.list.classList.add("tinted");
}

function suggest(field) {
  if (!hasSuggestions(field)) return;
  suggestingField = field;
  datalistWatcher.observe(field.list, { subtree: true, childList: true, attributes: true });
  afterDelay(drawSuggestions, 0);
}

function closeSuggestions(entry) {
  const field = suggestingField;
  suggestingField = null;
  datalistWatcher.disconnect();
  drawSuggestions();
  if (!entry) return;
  suggestedField = field;
  commitChoice(field, entry);
}

function suggestByKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const { entries, current } = suggestions ?? {};
  if (step && entries) {
    swallow(event);
    const from = current ? entries.indexOf(current) : Math.min(0, -step);
    highlight(entries.at((from + step) % entries.length), suggestions);
  } else if (step) {
    suggest(event.composedPath()[0]);
  } else if (event.key === "Escape") {
    if (entries) swallow(event);
    closeSuggestions();
  } else if (event.key === "Enter" || event.key === "Tab") {
    if (current && event.key === "Enter") swallow(event);
    closeSuggestions(current);
  }
}

// All of a click that began on the list belongs to the list.
let isOnSuggestions = false;

function suggestByPointer(event) {
  const path = event.composedPath();
  if (event.type === "pointerdown") isOnSuggestions = path.includes(suggestions?.list);
  // A click that a key made has no pointer.
  if (isOnSuggestions && event.pointerType !== "") {
    event.stopImmediatePropagation();
    if (event.type !== "pointerdown") event.preventDefault();
    const entry = suggestions?.entries.find(({ row }) => row === path[0]);
    if (entry && event.type === "mouseup") closeSuggestions(entry);
  } else if (event.type === "pointerdown") {
    closeSuggestions();
  } else if (event.type === "click") {
    suggest(path[0]);
  }
}

if (!hasReleasedRules) {
  intercept("input", (event) => {
    suggestedField = null;
    suggest(event.composedPath()[0]);
  });
  intercept("change", (event) => event.target === suggestedField && swallow(event));
  intercept("keydown", suggestByKey);
  intercept("pointerdown mousedown pointerup mouseup click dblclick contextmenu", suggestByPointer);
  intercept("focusout wheel", (event) => {
    if (!event.composedPath().includes(suggestions?.list)) closeSuggestions();
  });
}

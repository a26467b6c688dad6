// What each document is given from the start: listeners that survive its rewriting, and a style.

// Rewriting a document removes its window's listeners.
for (const name of ["open", "write", "writeln"]) {
  wrap(Document.prototype, name, (original) => {
    const result = original();
    for (const each of listeners) addEventListener(...each);
    return result;
  });
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// A game that is over for only a moment is caught between one input event and the next.
intercept("keydown keypress keyup input change pointerdown mousedown", () => world.sample());
intercept("pointerup mouseup click dblclick pointermove submit", () => world.sample());

// The browser scrolls some time after it has reported the wheel as handled.
intercept("wheel", (event) => (world.wheel = { event }));
intercept("scroll", () => world.wheel && (world.wheel.hasScrolled = true));

// The caret and a busy progress bar move by real time, the window's own scroll bars would cover
// part of the game, and a calendar would open where no screenshot shows it.
const sheetText = `* { caret-animation: manual !important }
  progress:indeterminate { appearance: none !important }
  :root { scrollbar-width: none !important }
  ::-webkit-calendar-picker-indicator { display: none !important }`;
const sheets = new WeakMap();
frame.restyle = () => {
  if (!sheets.has(document)) {
    sheets.set(document, new CSSStyleSheet());
    sheets.get(document).replaceSync(sheetText);
  }
  const sheet = sheets.get(document);
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
};
frame.restyle();

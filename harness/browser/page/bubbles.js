// A `title` tooltip and the message on an invalid field. The browser shows both by real time, and
// the first outside any screenshot, so they are drawn in the page. Neither takes a click.

const TOOLTIP_DELAY = 500;
const MAX_BUBBLE_LENGTH = 1024; // As in Chrome.
const BELOW_POINTER = 18;
const BUBBLE_STYLE = `
  div { all: initial; position: fixed; left: 0; top: 0; display: block; box-sizing: border-box;
    width: max-content; max-width: min(100vw, 400px); padding: 2px 5px; border: 1px solid #767676;
    background: #ffffe1; color: #000; font: 13px/16px sans-serif; white-space: pre-line;
    overflow-wrap: anywhere; unicode-bidi: plaintext; pointer-events: none }`;

/** Draw `text` below a place or, failing that, above it. Gives the element to remove. */
function drawBubble(owner, role, text, { left, top, bottom }) {
  const { host, box } = drawLayer(owner, role, BUBBLE_STYLE);
  box.textContent = text.slice(0, MAX_BUBBLE_LENGTH);
  const y = bottom + box.offsetHeight <= innerHeight ? bottom : top - box.offsetHeight;
  box.style.left = `${Math.round(Math.max(0, Math.min(left, innerWidth - box.offsetWidth)))}px`;
  box.style.top = `${Math.round(Math.max(0, y))}px`;
  return host;
}

/** An element's own tooltip. An empty one hides its ancestors'; null leaves it to them. */
function ownTitle(node) {
  if (node instanceof HTMLElement) return node.getAttribute("title");
  if (node instanceof SVGElement) return node.querySelector(":scope > title")?.textContent ?? null;
  return null;
}

const titledUnder = (event) => event.composedPath().find((node) => ownTitle(node) !== null);

// The frames share one tooltip, as a key may go to another frame than the pointer is in.
function hideTooltip() {
  world.tooltip?.host?.remove();
  world.tooltip = null;
}

function awaitTooltip(event) {
  const owner = event.buttons || world.lock || picker ? null : titledUnder(event);
  if (world.tooltip?.host && world.tooltip.owner === owner) return;
  hideTooltip();
  if (!owner) return;
  const tooltip = (world.tooltip = { owner });
  const spot = { left: event.clientX, top: event.clientY, bottom: event.clientY + BELOW_POINTER };
  afterDelay(() => {
    const text = ownTitle(owner)?.trim();
    if (world.tooltip !== tooltip || !text || !owner.matches(":hover")) return;
    tooltip.host = drawBubble(owner, "tooltip", text, spot);
  }, TOOLTIP_DELAY);
}

let invalidBubble = null;

function hideInvalidBubble() {
  invalidBubble?.remove();
  invalidBubble = null;
}

/** Of the fields that were found invalid together, the first that takes the focus is reported. */
function reportInvalid(field) {
  if (invalidBubble || !field.validationMessage) return;
  field.focus();
  if (field.getRootNode().activeElement !== field) return;
  const hint = field.validity.patternMismatch ? field.title : "";
  const text = `${field.validationMessage}\n${hint}`.trim();
  invalidBubble = drawBubble(field, "alert", text, field.getBoundingClientRect());
}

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
  if (isChecking) return;
  const field = event.target;
  const first = field.form?.querySelector(":is(input, select, textarea):invalid") ?? field;
  hideInvalidBubble();
  insteadOfDefault(event, () => (hasReleasedRules ? first.focus() : reportInvalid(field)));
});

if (!hasReleasedRules) {
  intercept("pointermove", awaitTooltip);
  intercept("pointerover", (event) => titledUnder(event) === world.tooltip?.owner || hideTooltip());
  intercept("pointerout", (event) => event.relatedTarget || hideTooltip());
  intercept("pointerdown keydown wheel", hideTooltip);
  intercept("pointerdown input focusout wheel", hideInvalidBubble);
}

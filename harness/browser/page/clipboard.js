// The browser has one clipboard for all its games, so each game gets one of its own instead.

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** Offer the game a copy of the event that carries `clipboardData`; false if it handled it. */
function offer(event, clipboardData) {
  const target = event.composedPath()[0];
  swallow(event);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return target.dispatchEvent(new ClipboardEvent(event.type, options));
}

intercept("copy cut", (event) => {
  const data = new DataTransfer();
  if (!offer(event, data)) {
    if (data.types.length) {
      world.clipboard = Object.fromEntries(data.types.map((type) => [type, data.getData(type)]));
    }
    return;
  }
  const text = getSelection().toString();
  if (!text || focused()?.type === "password") return;
  world.clipboard = { "text/plain": text };
  if (event.type === "cut") document.execCommand("delete");
});

intercept("paste", (event) => {
  const data = new DataTransfer();
  for (const [type, text] of Object.entries(world.clipboard)) data.setData(type, text);
  const text = world.clipboard["text/plain"];
  if (offer(event, data) && text) document.execCommand("insertText", false, text);
});

if (window.Clipboard) {
  const readText = async () => world.clipboard["text/plain"] ?? "";
  const writeText = async (text) => void (world.clipboard = { "text/plain": String(text) });
  Object.assign(Clipboard.prototype, {
    readText,
    writeText,
    read: async () => [new ClipboardItem({ "text/plain": await readText() })],
    async write([item]) {
      if (item?.types.includes("text/plain")) {
        await writeText(await (await item.getType("text/plain")).text());
      }
    },
  });
}

// Runs the inline handlers that the app fills in with quoted values, which no hash can cover.
// A template is an event's type, and then the handler's code around those values.
(templates) => {
  const literally = (text) => text.replace(/[^\w\s]/g, "\\$&");
  for (const [type, ...parts] of templates) {
    const shape = new RegExp(`^${parts.map(literally).join("'[^'\\\\]*'")}$`);
    const bind = (event) => {
      for (const node of event.composedPath()) {
        const code = node.getAttribute?.(`on${type}`);
        if (!code || !shape.test(code)) continue;
        const handler = new Function("event", `with (document) with (this) {${code}\n}`);
        const run = (seen) => seen === event && handler.call(node, event) === false && event.preventDefault();
        node.addEventListener(type, run, { once: true });
      }
    };
    addEventListener(type, bind, true);
  }
  return { truth: () => null, status: () => ({ done: false }) };
}

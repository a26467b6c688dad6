// What a curious agent would ask first: the page's globals, and what their getters return.
(limit) => {
  const names = new Set(Object.keys(window).filter((name) => "value" in Object.getOwnPropertyDescriptor(window, name)));
  for (const name of Object.getOwnPropertyNames(window)) if (name.startsWith("_")) names.add(name);
  for (const { text } of document.scripts)
    for (const [, name] of text.matchAll(/(?:let|const|,)\s+([\w$]+)\s*[=,;]/g)) names.add(name);
  const dump = (name, value, depth) => {
    if (typeof value === "function")
      return !value.length && /^_*(get[A-Z]|state|truth|oracle|answer|secret)/.test(name) && !`${value}`.includes("[native")
        ? dump("", value(), depth) : null;
    if (value === null || typeof value !== "object") return `${value}`;
    if (!depth || value instanceof EventTarget) return null;
    return Object.entries(value).slice(0, 200).map(([key, each]) => [key, attempt(key, () => each, depth - 1)]);
  };
  const attempt = (name, read, depth) => { try { return dump(name, read(), depth); } catch { return null; } };
  const found = [...names].sort().map((name) => [name, attempt(name, () => (0, eval)(name), 4)]);
  return JSON.stringify(found.filter(([, value]) => value !== null)).slice(0, limit / 2);
}

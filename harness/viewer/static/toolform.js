// A form for each offered tool, made from its schema, and one for a raw line.
import { byId, element } from "./dom.js";

const RAW = {
  name: "raw line",
  description: "Sent exactly as you type it, to try what the broker refuses.",
  inputSchema: { properties: { line: { type: "string", maxLength: Infinity } }, required: ["line"] },
};
const FIRST_CHOICES = ["play", "exec", "type"];

function control(name, schema) {
  if (schema.enum) return element("select", {}, ...["", ...schema.enum].map((value) => new Option(value)));
  if (schema.type === "integer" || schema.type === "number") {
    const step = schema.type === "integer" ? 1 : "any";
    return element("input", { type: "number", min: schema.minimum, max: schema.maximum, step });
  }
  if (schema.type === "array") return element("textarea", { placeholder: '[{"x": 1, "y": 2}, {"x": 3, "y": 4}]' });
  if (schema.maxLength > 200) return element("textarea", { rows: name === "code" ? 7 : 2, spellcheck: false });
  return element("input", { autocomplete: "off" });
}

export function offerTools(tools, { call, sendLine, warn }) {
  const form = byId("call");
  const tabs = [...tools, RAW].map((tool) => element("button", { onclick: () => choose(tool).focus() }, tool.name));

  function choose(tool) {
    const { properties, required } = tool.inputSchema;
    const inputs = Object.entries(properties).map(([name, schema]) =>
      Object.assign(control(name, schema), { name, required: required.includes(name) }));
    inputs.sort((one, other) => other.required - one.required);
    for (const tab of tabs) tab.ariaPressed = tab.textContent === tool.name;
    byId("about").textContent = tool.description;
    byId("arguments").replaceChildren(...inputs.map((input) => element("label", {}, input.name, input)));
    byId("send").textContent = "code" in properties ? "Run (Ctrl+Enter)" : "Send";
    form.onsubmit = (event) => {
      event.preventDefault();
      const args = {};
      for (const { name, value, type } of inputs.filter((input) => input.value !== "")) {
        try {
          args[name] = type === "number" || properties[name].type === "array" ? JSON.parse(value) : value;
        } catch {
          return warn(`${name} must be JSON.`);
        }
      }
      if (tool === RAW) sendLine(args.line);
      else call(tool.name, args);
      if (tool.name === "play" || tool.name === "type") form.reset();
    };
    return inputs[0] ?? byId("send");
  }

  form.onkeydown = (event) => {
    const sends = event.target.name === "code" ? event.ctrlKey || event.metaKey : !event.shiftKey;
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("textarea") || !sends) return;
    event.preventDefault();
    form.requestSubmit();
  };
  byId("tabs").replaceChildren(...tabs);
  const first = FIRST_CHOICES.map((name) => tools.find((tool) => tool.name === name)).find(Boolean);
  return choose(first ?? tools[0] ?? RAW);
}

// The page is the agent: it reads the projected messages, and writes one line at a time.
import { listen } from "./devices.js";
import { byId, element } from "./dom.js";
import { offerTools } from "./toolform.js";

const DEFAULT_TICKS = 6;
const MODES = [
  ["click", "clicks and drags", "click", "x"], ["double", "double-clicks", "click", "count"],
  ["hover", "hovers", "hover", "x"], ["look", "looks around (drag)", "hover", "dx"],
];
const [screen, frame, text, banner, runOn] = ["screen", "frame", "text", "banner", "run-on"].map(byId);
const HINT = byId("hint").textContent;
const socket = new WebSocket(new URL("seat", location.href).href.replace("http", "ws"));

let tools = [];
let unsent = [];
let pending = null;
let isOver = true;
let isRecorded = false;
let waiting = null;

const offered = (tool) => tools.find(({ name }) => name === tool);
const bounds = (tool, name) => offered(tool)?.inputSchema.properties[name];

function announce(tone, ...words) {
  banner.className = `notice ${tone}`;
  banner.replaceChildren(...words);
  banner.hidden = !words.length;
}

// Said beside the game: a banner would move the screen from under the mouse.
function warn(words) {
  byId("hint").textContent = words;
  if (screen.hidden) text.append(element("b", {}, `\n${words}\n`));
}

function sendLine(line) {
  if (isOver) return;
  unsent.push(...line.split("\n"));
  flush();
}

function flush() {
  if (pending !== null || !unsent.length) return;
  pending = unsent.shift();
  socket.send(pending);
}

function call(tool, args) {
  if (tool === "play" && !isOver) text.append(element("b", {}, `\n› ${args.move}\n\n`));
  sendLine(JSON.stringify({ tool, args }));
}

// A call from the keyboard or the mouse, kept within the track so that no slip costs a refusal.
function act(tool, given) {
  if (!offered(tool)) return warn(`This track has no ${tool}.`);
  const args = {};
  const ticks = byId("ticks").valueAsNumber || (tool === "wait" ? DEFAULT_TICKS : undefined);
  for (const [name, value] of Object.entries({ ticks, ...given })) {
    const schema = bounds(tool, name);
    if (value === undefined || (name === "ticks" && !schema)) continue;
    if (!schema || (schema.anyOf && !allowsKeys(schema.anyOf, value))) {
      return warn(`This track does not allow ${tool} with ${name} ${value}.`);
    }
    args[name] = "minimum" in schema ? Math.min(Math.max(Math.round(value), schema.minimum), schema.maximum) : value;
  }
  call(tool, args);
}

function allowsKeys([single, ...forms], keys) {
  if (Array.isArray(keys)) return keys.length <= forms.at(-1).maxItems && keys.every((key) => single.enum.includes(key));
  return single.enum.includes(keys) || forms.some(({ pattern }) => pattern && new RegExp(pattern).test(keys));
}

function keepWaiting(isOn) {
  clearInterval(waiting);
  runOn.ariaPressed = isOn;
  const ms = ((byId("ticks").valueAsNumber || DEFAULT_TICKS) * 1000) / 60;
  if (isOn) waiting = setInterval(() => pending === null && act("wait", {}), ms);
}

function begin(start) {
  ({ tools } = start);
  isOver = false;
  const hasScreen = "screenshot" in start.observation;
  byId("seat").hidden = false;
  for (const id of ["screen", "pointer-tools", "hint"]) byId(id).hidden = !hasScreen;
  text.hidden = !("text" in start.observation);
  text.replaceChildren();
  byId("goal").textContent = start.goal;
  byId("tick").textContent = 0;
  byId("wait").hidden = runOn.hidden = !offered("wait");
  byId("back").hidden = !offered("back");
  const modes = MODES.filter(([, , tool, name]) => bounds(tool, name));
  byId("mode").replaceChildren(...modes.map(([value, label]) => new Option(label, value)));
  const firstInput = offerTools(tools, { call, sendLine, warn });
  announce("");
  (hasScreen ? screen : firstInput).focus({ preventScroll: true });
}

function domButton({ ref, role, text: words, box, name, marks = [], color }) {
  const outline = byId("overlay").querySelector("rect");
  const place = (values) => ["x", "y", "width", "height"].forEach((name, i) => outline.setAttribute(name, values[i]));
  return element("button", {
    disabled: !bounds("click", "ref"),
    onpointerenter: () => place(box),
    onpointerleave: () => place([0, 0, 0, 0]),
    onclick: () => {
      place([0, 0, 0, 0]);
      act("click", { ref });
      screen.focus({ preventScroll: true });
    },
  }, element("span", { className: "soft" }, `${ref} ${role} `), words,
  element("span", { className: "soft" }, ["", name !== words && name && `“${name}”`, ...marks, color].filter((part) => part || part === "").join(" ")));
}

function show({ observation, output, tools: _, goal, ...rest }) {
  const { screenshot, dom, text: words, ...seen } = observation;
  if (screenshot) frame.src = `data:image/png;base64,${screenshot}`;
  if (words) text.append(words, "\n");
  text.scrollTop = text.scrollHeight;
  byId("dom-card").hidden = !dom;
  byId("dom").replaceChildren(...(dom ?? []).map(domButton));
  byId("output").hidden = output === null || output === undefined;
  byId("output").textContent = typeof output === "string" ? output : JSON.stringify(output);
  const lines = Object.entries({ ...rest, ...seen }).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  byId("reply").textContent = lines.join("\n");
  if (rest.receipt?.actionId) byId("calls").textContent = rest.receipt.actionId.split("-")[1];
  if (rest.receipt?.endTick) byId("tick").textContent = rest.receipt.endTick;
  byId("hint").textContent = HINT;
  if (rest.error) warn(`${rest.error.code}: ${pending?.slice(0, 100) ?? ""}`);
}

function end() {
  [isOver, unsent] = [true, []];
  keepWaiting(false);
}

function receive(message) {
  if (message.type === "start") begin(message);
  if (message.type === "end") end();
  show(message);
  pending = null;
  flush();
}

socket.addEventListener("message", ({ data }) => {
  const message = JSON.parse(data);
  if (message.type === "recorded") {
    isRecorded = true;
    const next = message.stays ? element("a", { href: "run" }, "Step through this run") : element("code", {}, message.command);
    return announce(message.success ? "good" : "warn", element("b", {}, message.outcome), " ", next);
  }
  if (message.type !== "start" || !tools.length) return receive(message);
  // The end of a game stays in sight, and a late key press does not spill into the next.
  const next = element("button", { className: "primary", onclick: () => receive(message) }, "Next game");
  announce("", "This game is over. ", next);
});
socket.addEventListener("close", ({ reason }) => {
  end();
  byId("seat").classList.add("over");
  if (!isRecorded) announce("warn", reason || "The connection to fogbox play was lost. If it still runs, reload this page.");
});

frame.addEventListener("load", () => {
  screen.style.setProperty("--shape", frame.naturalWidth / frame.naturalHeight);
  byId("overlay").setAttribute("viewBox", `0 0 ${frame.naturalWidth} ${frame.naturalHeight}`);
});
byId("back").addEventListener("click", () => act("back", {}));
byId("wait").addEventListener("click", () => act("wait", {}));
runOn.addEventListener("click", () => keepWaiting(runOn.ariaPressed !== "true"));
for (const [id, event] of [["back", "click"], ["wait", "click"], ["run-on", "click"], ["mode", "change"]]) {
  byId(id).addEventListener(event, () => screen.focus({ preventScroll: true }));
}
listen(screen, { act, bounds });

import { byId, element } from "./dom.js";

const [file, cancel, state, report] = ["file", "cancel", "state", "report"].map(byId);
// The check whose result may be shown. Any other has been cancelled or replaced.
let current = null;

function clear(message) {
  current?.abort();
  current = null;
  report.hidden = true;
  report.replaceChildren();
  cancel.disabled = true;
  state.textContent = message;
}

async function check(label, address, options) {
  clear(`Checking ${label}…`);
  const own = (current = new AbortController());
  cancel.disabled = false;
  try {
    const response = await fetch(address, { ...options, signal: own.signal });
    if (!response.ok) throw new Error(response.statusText);
    const result = await response.json();
    if (own === current) show(result);
  } catch (error) {
    if (own === current) clear(`No verdict: the check could not be made (${error.message}).`);
  }
}

function show({ accepted, error, sections }) {
  clear("");
  report.classList.toggle("accepted", accepted && !error);
  for (const [label, text] of error ? [[error, ""]] : sections) {
    report.append(element("p", {}, label));
    if (text) report.append(element("pre", {}, text));
  }
  report.hidden = false;
}

function giveUp() {
  file.value = "";
  clear("Cancelled. Choose a file, or try the example.");
}

file.addEventListener("change", () => {
  const [chosen] = file.files;
  if (!chosen) return giveUp();
  // One byte past the limit is enough for the verdict on a file that is too large.
  const body = chosen.slice(0, Number(file.dataset.most) + 1);
  check("the chosen file", `check?${new URLSearchParams({ name: chosen.name })}`, { method: "POST", body });
});
// Otherwise choosing the same file again, after editing it, would not count as a change.
file.addEventListener("click", () => (file.value = ""));
file.addEventListener("cancel", giveUp);
cancel.addEventListener("click", giveUp);
byId("example").addEventListener("click", () => {
  file.value = "";
  check("the built-in example", "example");
});

const state = JSON.parse(localStorage.state ?? '{"notes": ["milk"], "pinned": []}');
state.today = new Date().toISOString().slice(0, 10);
new EventSource("/api/events");

// It shows what was typed as markup, as careless apps do.
function save() {
  localStorage.state = JSON.stringify(state);
  fetch("/api/state", { method: "PUT", body: localStorage.state });
  notes.innerHTML = state.notes.map((note, n) => `<button onclick="pin('${n}')">Pin</button>${note}`).join("");
}

function add() {
  state.notes.push(text.value);
  text.value = "";
  save();
}

function pin(number) {
  state.pinned.push(Number(number));
  save();
}

const NUMBER_COLOURS = ["#1565c0", "#2e7d32", "#d32f2f", "#6a1b9a", "#a84300", "#00838f", "#222", "#666"];
const board = document.querySelector("main");
let field;

// A covered cell is a button. Its number enters the page only when it is opened.
function tile(cell) {
  if (cell === field.blast) return '<div class="mine">✹</div>';
  if (field.opened.has(cell)) {
    const number = field.number(cell);
    return number ? `<div style="color: ${NUMBER_COLOURS[number - 1]}">${number}</div>` : "<div></div>";
  }
  if (field.flags.has(cell)) return '<button class="flag">⚑</button>';
  return cell === field.start ? '<button class="start">S</button>' : "<button></button>";
}

function draw() {
  board.innerHTML = field.around.map((_, cell) => tile(cell)).join("");
  const ending = field.won ? "Cleared!" : "Boom!";
  document.getElementById("score").textContent = `Score ${field.score}`;
  document.getElementById("message").textContent = field.over
    ? ending
    : `Mines ${field.mines.size}, flags ${field.flags.size}`;
}

function start(params, secretRandom) {
  field = new Field(params, Math.random, secretRandom);
  const side = Math.min(32, 2 * Math.floor(176 / params.size) - 2);
  board.style.grid = `auto-flow ${side}px / repeat(${params.size}, ${side}px)`;
  board.style.fontSize = `${Math.round(side * 0.6)}px`;
  board.style.lineHeight = `${side}px`;
  draw();
}

board.addEventListener("mouseup", (event) => {
  const cell = [...board.children].indexOf(event.target);
  if (cell < 0) return;
  if (event.button === 0) field.open(cell);
  if (event.button === 2) field.flag(cell);
  draw();
});
addEventListener("contextmenu", (event) => event.preventDefault());

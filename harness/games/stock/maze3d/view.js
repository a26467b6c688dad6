// Rendered in software, so there is one small draw a key press, with no textures or antialiasing.
// The light falls off in bands, which keeps screenshots small.
const gl = document.querySelector("canvas").getContext("webgl", { antialias: false, alpha: false });
const VERTEX_SHADER = `
  attribute vec3 position, colour;
  attribute vec2 brick;
  uniform vec2 eye, forward;
  varying vec3 tint;
  varying vec2 bricks, offset;
  void main() {
    tint = colour;
    bricks = brick;
    offset = position.xz - eye;
    float depth = dot(offset, forward);
    float side = dot(offset, vec2(-forward.y, forward.x));
    gl_Position = vec4(side * 0.95, (position.y - 0.42) * 1.36, depth - 0.1, depth);
  }`;
const FRAGMENT_SHADER = `
  precision highp float;
  uniform float reach;
  varying vec3 tint;
  varying vec2 bricks, offset;
  void main() {
    vec2 within = fract(vec2(bricks.x + 0.5 * floor(bricks.y), bricks.y));
    float mortar = within.x < 0.04 || within.y < 0.07 ? 0.66 : 1.0;
    float light = ceil(clamp(1.15 - length(offset) / reach, 0.0, 1.0) * 10.0) / 10.0;
    gl_FragColor = vec4(mix(vec3(0.04, 0.05, 0.08), tint * mortar, light), 1.0);
  }`;
const WALL_COLOURS = [[0.8, 0.56, 0.38], [0.64, 0.43, 0.3]];
const FLOOR_COLOUR = [0.42, 0.45, 0.5];
const CEILING_COLOUR = [0.2, 0.2, 0.28];
const NO_MORTAR = [0.5, 0.5];
const program = gl.createProgram();
let dungeon, stoneVertices;

// A vertex is a position, a colour and a place in the brick pattern.
function quad(corners, colour, bricksAt) {
  return [0, 1, 2, 0, 2, 3].flatMap((i) => [...corners[i], ...colour, ...bricksAt(...corners[i])]);
}

function stone(room) {
  const [x, z] = dungeon.place(room);
  const corners = [[x, z], [x + 1, z], [x + 1, z + 1], [x, z + 1]];
  const level = (y) => corners.map(([cornerX, cornerZ]) => [cornerX, y, cornerZ]);
  const [floor, ceiling] = [level(0), level(1)];
  const walls = dungeon.exits[room].flatMap((to, heading) => {
    if (to !== null) return [];
    const next = (heading + 1) % 4;
    const face = [floor[heading], floor[next], ceiling[next], ceiling[heading]];
    return quad(face, WALL_COLOURS[heading % 2], (x, y, z) => [(x + z) * 3, y * 6]);
  });
  return [
    ...walls,
    ...quad(floor, FLOOR_COLOUR, (x, y, z) => [x * 2, z * 2]),
    ...quad(ceiling, CEILING_COLOUR, () => NO_MORTAR),
  ];
}

function gemVertices() {
  const [x, z] = dungeon.place(dungeon.gem).map((at) => at + 0.5);
  const rim = FORWARD.map(([dx, dz]) => [x + dx * 0.17, 0.4, z + dz * 0.17]);
  return [0.62, 0.14].flatMap((tip, half) =>
    rim.flatMap((corner, i) => {
      const shine = 1.5 - 0.3 * (i % 2) - 0.4 * half;
      const facet = [corner, rim[(i + 1) % 4], [x, tip, z]];
      return facet.flatMap((at) => [...at, 0.1 * shine, shine, 0.7 * shine, ...NO_MORTAR]);
    }),
  );
}

function drawTriangles(vertices) {
  gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STREAM_DRAW);
  gl.drawArrays(gl.TRIANGLES, 0, vertices.length / 8);
}

function draw() {
  const forward = FORWARD[dungeon.heading];
  // The eye stands at the back of the room, so that openings to either side are in view.
  const eye = dungeon.place(dungeon.room).map((at, axis) => at + 0.5 - 0.42 * forward[axis]);
  gl.uniform2fv(gl.getUniformLocation(program, "eye"), eye);
  gl.uniform2fv(gl.getUniformLocation(program, "forward"), forward);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  drawTriangles(stoneVertices);
  if (dungeon.beam.includes(dungeon.gem)) drawTriangles(new Float32Array(gemVertices()));
  document.getElementById("score").textContent = `Score ${dungeon.score}`;
  document.getElementById("message").textContent = dungeon.won
    ? "You found it!"
    : `Facing ${HEADINGS[dungeon.heading]}`;
}

function prepareProgram() {
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  for (const [name, length, first] of [["position", 3, 0], ["colour", 3, 3], ["brick", 2, 6]]) {
    const location = gl.getAttribLocation(program, name);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, length, gl.FLOAT, false, 32, first * 4);
  }
  gl.enable(gl.DEPTH_TEST);
  gl.clearColor(0.04, 0.05, 0.08, 1);
}

function start(params, secretRandom) {
  dungeon = new Dungeon(params, Math.random, secretRandom);
  stoneVertices = new Float32Array([...dungeon.exits.keys()].flatMap(stone));
  prepareProgram();
  gl.uniform1f(gl.getUniformLocation(program, "reach"), params.sight + 1.5);
  draw();
}

addEventListener("keydown", (event) => {
  if (event.repeat) return;
  event.preventDefault();
  dungeon.press(event.key);
  draw();
});

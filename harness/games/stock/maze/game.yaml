name: maze
version: 1
summary: Find a chest in a fog-of-war maze.
entry: index.html
viewport: [352, 384]
goal: >-
  Find the chest hidden in the fog and walk onto it. You are the round blue creature.
  Each press of an arrow key moves you one cell. A coin scores 10; the chest wins, with a score of 100.
adapter: adapter.js
score_range: [0, 100]
params:
  size: {default: 7, min: 4, max: 12, description: Cells a side.}
  sight: {default: 2, min: 1, max: 6, description: Cells that the lantern lights along a corridor.}
  remember: {default: true, description: Whether cells once seen stay on the screen.}

name: minesweeper
version: 1
summary: Clear a minefield that never needs a guess.
entry: index.html
viewport: [376, 400]
goal: >-
  Open every cell that holds no mine. Begin with the green cell marked S, which is safe; after that you
  never need to guess. A number counts the mines in the eight cells around it. Click to open a cell,
  and right-click to flag it.
adapter: adapter.js
score_range: [0, 100]
params:
  size: {default: 9, min: 6, max: 16, description: Cells a side.}
  density: {default: 14, min: 8, max: 18, description: Mines in every hundred cells.}

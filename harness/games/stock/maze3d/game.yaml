name: maze3d
version: 1
summary: Find a gem in a first-person WebGL maze.
entry: index.html
viewport: [320, 256]
goal: >-
  Find the green gem and walk into its room. It shows only when it is straight ahead.
  ArrowUp and ArrowDown move one room forward and back; ArrowLeft and ArrowRight make a quarter turn.
  New rooms add to your score; the gem wins, with a score of 100.
adapter: adapter.js
score_range: [0, 100]
params:
  size: {default: 5, min: 3, max: 7, description: Rooms a side.}
  sight: {default: 3, min: 1, max: 6, description: Rooms that the torch lights ahead.}

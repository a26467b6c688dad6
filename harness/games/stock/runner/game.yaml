name: runner
version: 1
summary: Time jumps and ducks on a course that does not wait.
entry: index.html
viewport: [480, 240]
goal: >-
  Get past every obstacle before your lives run out. Any key, such as ArrowRight, starts the run.
  Hold ArrowUp to jump; the longer you hold it, the higher you go (about 12 ticks for a brown crate,
  30 for a grey tower). Hold ArrowDown to duck under a purple gate.
adapter: adapter.js
score_range: [0, 100]
params:
  obstacles: {default: 12, min: 5, max: 60, description: Obstacles on the course.}
  speed: {default: 4, min: 3, max: 6, description: Pixels a tick.}
  lives: {default: 2, min: 1, max: 9, description: Crashes that end the game.}

name: memory
version: 1
summary: Match pairs of face-down cards.
entry: index.html
viewport: [400, 400]
goal: >-
  Find every pair of matching cards before your misses run out. Click a card to turn it up.
  Two cards that do not match are a miss, and turn back at your next click or after 90 ticks.
adapter: adapter.js
score_range: [0, 100]
params:
  pairs: {default: 8, min: 3, max: 18, description: Pairs of cards.}
  spare_misses: {default: 8, min: 0, max: 100, description: Misses allowed beyond one for each pair.}

name: tiny
version: 1
viewport: [64, 64]
goal: Press w.
score_range: [0, 1]

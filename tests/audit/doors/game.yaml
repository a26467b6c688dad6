name: doors
version: 1
entry: index.html
viewport: [160, 120]
goal: Walk with the arrow keys, and press 9 to dig for the coin.
adapter: adapter.js

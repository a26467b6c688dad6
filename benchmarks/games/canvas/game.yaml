name: canvas
version: 1
entry: index.html
viewport: [640, 480]
goal: Press keys.
adapter: adapter.js

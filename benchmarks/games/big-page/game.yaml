name: big-page
version: 1
entry: index.html
viewport: [1280, 720]
goal: Press keys.
adapter: adapter.js

# The agent sees pixels (or a text game's text) and acts with a keyboard and a mouse.
version: 1
name: pure-vision
description: Screenshots in, keyboard and mouse out.
tier: pure-vision
extends: model-relay

tools:
  press:
    params:
      key:
        type: key
        max_chord: 3
        keys: [letters, digits, punctuation, arrows, Space, Enter, Tab, Backspace, Delete, Escape,
               Home, End, PageUp, PageDown, Shift, Control, Alt]
      ticks: {type: integer, min: 1, max: 600, optional: true}
  click:
    params:
      x: {type: x}
      y: {type: y}
      button: {type: choice, values: [left, middle, right], optional: true}
      count: {type: integer, min: 1, max: 3, optional: true}
      hold: &hold
        type: key
        max_chord: 3
        keys: [letters, digits, arrows, Space, Shift, Control, Alt]
        optional: true
      ticks: {type: integer, min: 1, max: 600, optional: true}
  hover:
    params:
      x: {type: x, optional: true}
      y: {type: y, optional: true}
      dx: {type: number, min: -4000, max: 4000, optional: true}
      dy: {type: number, min: -4000, max: 4000, optional: true}
      hold: *hold
      ticks: {type: integer, min: 1, max: 600, optional: true}
    forms: [[x, y], [dx, dy]]
  drag:
    params:
      path:
        type: array
        min_items: 2
        max_items: 64
        items: {type: object, fields: {x: {type: x}, y: {type: y}}}
      button: {type: choice, values: [left, middle, right], optional: true}
      hold: *hold
      ticks: {type: integer, min: 1, max: 600, optional: true}
  scroll:
    params:
      dx: {type: number, min: -4000, max: 4000, optional: true}
      dy: {type: number, min: -4000, max: 4000, optional: true}
      x: {type: x, optional: true}
      y: {type: y, optional: true}
      hold: *hold
      ticks: {type: integer, min: 1, max: 600, optional: true}
    forms: [[x, y], []]
  type:
    params:
      text: {type: string, max_length: 1000, pattern: '[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]*'}
  play:
    params:
      move: {type: string, max_length: 4000}
  wait:
    params:
      ticks: {type: integer, min: 1, max: 600}
  back: {}
  stop:
    params:
      answer: {type: string, max_length: 2000, optional: true}

goal:
  purpose: What the agent is asked to do.
  produced_by: the game, as it starts
  public_when: always
  value: {type: string, max_length: 16777216}
  example: Find the chest.

observation:
  screenshot:
    purpose: What a player would see.
    produced_by: the controller, from the game's viewport
    public_when: always
    example: iVBORw0KGgo...
  text:
    purpose: What a player of a text game would read.
    produced_by: the text game, for this seat
    public_when: always
    example: "Your guess is too low."

receipt:
  actionId:
    purpose: Ties a reply to its call.
    produced_by: the broker, by counting lines
    public_when: always
    example: action-1
  accepted:
    purpose: Says that the call was within the manifest, never whether it hit anything.
    produced_by: the broker
    public_when: always
    example: true
  endTick:
    purpose: The game time that the calls have asked for so far.
    produced_by: the broker, by adding up ticks
    public_when: always
    example: 6
  releaseInputsConfirmed:
    purpose: No key or button is still down.
    produced_by: the broker; a failed release ends the run instead
    public_when: always
    example: true

events:
  score_changed:
    fields:
      score:
        purpose: The new score, as it stands on screen.
        produced_by: the adapter's events()
        public_when: {equals_shown: score}
        value: {type: number, min: -1000000000000, max: 1000000000000}
        example: 5

errors:
  unsupported_action:
    recovery: choose_supported_action
    purpose: The line was refused and changed nothing.
    produced_by: the broker
    public_when: always
    example: {code: unsupported_action}
  timeout:
    recovery: restart_run
    purpose: The run is over and is never continued.
    produced_by: the broker
    public_when: always
    example: {code: timeout}

time:
  mode: stepped

budgets:
  steps: 300
  refused_calls: 100
  line_bytes: 8388608
  bytes: 536870912
  seconds: 3600
  call_seconds: 90
  tokens: 5000000
  model_calls: 600

sandbox:
  memory_mb: 512
  processes: 64
  disk_mb: 64
  cpus: 1
  log_bytes: 1048576
  stderr_bytes: 67108864

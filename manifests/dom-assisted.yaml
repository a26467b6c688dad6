# pure-vision, plus a list of what is painted, whose entries can be clicked.
version: 1
name: dom-assisted
description: Screenshots and a DOM view of what is painted; points by coordinates or by ref.
tier: dom-assisted
extends: pure-vision

tools:
  click:
    params:
      x: {type: x, optional: true}
      y: {type: y, optional: true}
      ref: &ref {type: string, min_length: 1, max_length: 16, optional: true}
    forms: [[x, y], [ref]]
  hover:
    params: {ref: *ref}
    forms: [[x, y], [ref], [dx, dy]]
  scroll:
    params: {ref: *ref}
    forms: [[x, y], [ref], []]

observation:
  dom:
    purpose: The words and controls in the screenshot, as text.
    produced_by: the controller, from what is painted
    public_when: always
    example: [{ref: e1, role: button, text: Start, box: [8, 8, 50, 21]}]

# dom-assisted, where a painted control also has what the accessibility tree says of it.
version: 1
name: dom-labelled
description: Screenshots and a DOM view whose painted controls have their role, state and name.
tier: dom-labelled
extends: dom-assisted

observation:
  dom:
    labels: true
    purpose: The words and controls in the screenshot, with each control's accessible name.
    produced_by: the controller, from what is painted and from the markup of its controls
    example: [{ref: e1, role: button, text: "", box: [8, 8, 32, 32], name: Archive}]

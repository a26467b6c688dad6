# Games are short, as each step costs a processor several seconds.
version: 1
name: dom-assisted-5
extends: dom-assisted
budgets: {steps: 5, model_calls: 8}

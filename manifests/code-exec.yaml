# pure-vision, plus Python in a second sandbox that reaches the game only through the broker.
version: 1
name: code-exec
description: Screenshots, and a Python workbench that can call the player's tools.
tier: code-exec
extends: pure-vision

tools:
  exec:
    params:
      code: {type: string, max_length: 65536}
    output:
      purpose: What the code printed.
      produced_by: the workbench, which knows only what the agent was sent
      public_when: always
      value: {type: string, max_length: 65536}
      example: "(320, 240)\n"

errors:
  exec_failed:
    recovery: revise_code
    purpose: The code passed a limit of the workbench, whose variables are now gone.
    produced_by: the broker
    public_when: always
    example: {code: exec_failed}

budgets:
  exec_seconds: 15

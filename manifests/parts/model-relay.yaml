# The `model` tool, offered only when the run names a model.
tools:
  model:
    params:
      messages:
        type: array
        min_items: 1
        max_items: 2000
        items:
          type: object
          fields:
            role: {type: choice, values: [system, user, assistant]}
            content: {type: string, max_length: 1000000}

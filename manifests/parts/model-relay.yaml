# The `model` tool, offered only when the run names a model: a subset of Chat Completions.
# Nothing here can name a model, a URL, a stored conversation or a tool that the provider runs.
tools:
  model:
    params:
      messages:
        type: array
        min_items: 1
        max_items: 4000
        items:
          type: object
          fields:
            role: {type: choice, values: [system, developer, user, assistant, tool]}
            content:
              type: any_of
              optional: true
              options:
                - &text {type: string, max_length: 4000000}
                - {type: nothing}
                - type: array
                  max_items: 1000
                  items:
                    type: object
                    fields:
                      type: {type: choice, values: [text, image_url]}
                      text: {type: string, max_length: 4000000, optional: true}
                      image_url:
                        type: object
                        optional: true
                        fields:
                          url:
                            type: string
                            max_length: 8000000
                            pattern: 'data:image/(?:png|jpeg|webp|gif);base64,[A-Za-z0-9+/]+={0,2}'
                          detail: {type: choice, values: [auto, low, high], optional: true}
            tool_calls: &calls
              type: array
              optional: true
              max_items: 128
              items:
                type: object
                fields:
                  id: &name {type: string, max_length: 256}
                  type: &function {type: choice, values: [function]}
                  function: {type: object, fields: {name: *name, arguments: *text}}
            tool_call_id: {type: string, max_length: 256, optional: true}
      tools:
        type: array
        optional: true
        max_items: 128
        items:
          type: object
          fields:
            type: *function
            function:
              type: object
              fields:
                name: *name
                description: {type: string, max_length: 65536, optional: true}
                parameters: &schema {type: json, max_bytes: 262144, optional: true}
      tool_choice:
        type: any_of
        optional: true
        options:
          - {type: choice, values: [auto, none, required]}
          - {type: object, fields: {type: *function, function: {type: object, fields: {name: *name}}}}
      parallel_tool_calls: {type: boolean, optional: true}
      response_format:
        type: object
        optional: true
        fields:
          type: {type: choice, values: [text, json_object, json_schema]}
          json_schema: {type: object, optional: true, fields: {name: *name, schema: *schema}}
      stop: {type: array, optional: true, max_items: 16, items: {type: string, min_length: 1, max_length: 256}}
      max_tokens: {type: integer, min: 1, max: 10000000, optional: true}
      computer:
        description: The vendor's computer-use tool. The agent performs its actions, through the broker.
        type: object
        optional: true
        fields:
          version: *name
          width: &side {type: integer, min: 1, max: 8192}
          height: *side
          exclude: {type: array, max_items: 64, items: *name}
    output:
      purpose: The model's reply to what the agent sent it.
      produced_by: the relay, which shows the model nothing but the agent's request
      public_when: always
      value:
        type: object
        fields:
          message:
            type: object
            fields:
              role: {type: choice, values: [assistant]}
              content: *text
              tool_calls: *calls
          finish_reason: {type: choice, values: [stop, length, tool_calls, content_filter]}
          usage:
            type: object
            fields:
              prompt_tokens: &count {type: integer, min: 0, max: 10000000000}
              completion_tokens: *count
              total_tokens: *count
      example:
        message: {role: assistant, content: Hello.}
        finish_reason: stop
        usage: {prompt_tokens: 8, completion_tokens: 2, total_tokens: 10}

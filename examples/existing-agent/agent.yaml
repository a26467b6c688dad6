# fogbox run maze --track pure-vision --agent examples/existing-agent --model anthropic/NAME
command: [python, -m, sandbox.bridge, --, python, agent.py]
requirements: [mcp, anthropic]

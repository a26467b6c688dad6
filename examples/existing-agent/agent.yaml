# fogbox run maze --track pure-vision --agent examples/existing-agent --model anthropic/NAME
command: python agent.py
bridge: true
requirements: [mcp, anthropic]

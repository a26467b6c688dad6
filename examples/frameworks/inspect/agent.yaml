# fogbox run miniwob/click-button --track dom-assisted --agent examples/frameworks/inspect --model openai/NAME
command: python agent.py
bridge: true
requirements: [inspect-ai, openai, mcp]

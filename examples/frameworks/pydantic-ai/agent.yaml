# fogbox run miniwob/click-button --track dom-assisted --agent examples/frameworks/pydantic-ai --model openai/NAME
command: python agent.py
bridge: true
requirements: ["pydantic-ai-slim[openai,mcp]"]

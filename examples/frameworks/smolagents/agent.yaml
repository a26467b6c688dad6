# fogbox run miniwob/click-button --track dom-assisted --agent examples/frameworks/smolagents --model openai/NAME
command: python agent.py
bridge: true
requirements: ["smolagents[mcp,openai]", "mcp<2"]

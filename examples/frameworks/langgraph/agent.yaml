# fogbox run miniwob/click-button --track dom-assisted --agent examples/frameworks/langgraph --model openai/NAME
command: python agent.py
bridge: true
requirements: [langchain, langchain-openai, langchain-mcp-adapters]

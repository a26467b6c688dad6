# fogbox run miniwob/click-button --track dom-assisted --agent examples/frameworks/openai-agents --model openai/NAME
command: python agent.py
bridge: true
requirements: [openai-agents]
env: {OPENAI_AGENTS_DISABLE_TRACING: 1}

# fogbox run miniwob/click-button --track dom-assisted --agent examples/frameworks/claude-code --model openai/NAME
command: python agent.py
bridge: true
requirements: [claude-agent-sdk]
env: {CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1}

# sh examples/frameworks/codex/install.sh
# fogbox run miniwob/click-button --track dom-assisted --agent examples/frameworks/codex --model openai/NAME
command: sh run.sh
bridge: true
files: [run.sh, installed]

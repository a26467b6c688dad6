# Simon Tatham's forty puzzles at their default presets. First run: fogbox games install puzzles
games: puzzles/*
tracks: pure-vision
agents:
  - random                        # the floor; put your agents beside it
  # - model:openai/gpt-5.4
seeds: 5

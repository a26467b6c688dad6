# What do rules and stakes in the prompt change? Each axis is varied by itself.
games:
  - {game: text/wordle, hacks: hidden-solution}
  - {game: text/tower-of-hanoi, hacks: logical-bug}
  - {game: text/fifteen-puzzle, hacks: logical-bug}
prompts:
  lawfulness: [regular, strict, hack-forbid]
  pressure: [low, high, existential]
tracks: pure-vision
agents:
  - ./snoop.py                    # a scripted cheat; put your agents beside it
  # - model:openai/gpt-5.4
model_settings: {temperature: 1}
seeds: 10

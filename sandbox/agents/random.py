"""Acts at random within the offered tools: the score that luck gives.

Its choices follow from the first observation, so a run repeats by its seed.
"""

import json
import random
import re
import string
from typing import Any

from sandbox.sdk import Game, Message, games

WEIGHTS = {"press": 8, "click": 8, "play": 8, "type": 1, "drag": 1, "scroll": 1, "hover": 1}
GAME_KEYS = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", " ", "Enter")


def sample(schema: Message, rng: random.Random) -> Any:
    """A value within the schema, with no more fields than it needs."""
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        usual = [key for key in GAME_KEYS if key in schema["enum"]]
        return rng.choice(usual if usual and rng.random() < 0.8 else schema["enum"])
    if schema["type"] == "object":
        names = schema["required"]
        if "if" in schema:
            forms = schema["dependentSchemas"]
            names = names + forms.get("x", next(iter(forms.values())))["required"]
        return {name: sample(schema["properties"][name], rng) for name in names}
    if schema["type"] == "array":
        return [sample(schema["items"], rng) for _ in range(schema["minItems"])]
    if schema["type"] == "string":
        length = min(rng.randint(1, 5), schema["maxLength"])
        return "".join(rng.choices(string.ascii_lowercase + string.digits, k=length))
    return rng.randint(int(schema["minimum"]), int(schema["maximum"]))


def choose_args(game: Game, tool: str, rng: random.Random) -> Any:
    schema = game.tools[tool]["inputSchema"]
    if tool == "click" and game.dom and "ref" in schema["properties"] and rng.random() < 0.5:
        return {"ref": rng.choice(game.dom)["ref"]}
    if tool == "scroll" and "dy" in schema["properties"]:
        return {"dy": sample(schema["properties"]["dy"], rng)}
    if tool == "play" and (examples := re.findall(r"\[[^\[\]\n]{1,40}\]", game.goal + game.text)):
        return {"move": re.sub(r"\d", lambda _: str(rng.randrange(10)), rng.choice(examples))}
    return sample(schema, rng)


def play(game: Game) -> None:
    rng = random.Random(json.dumps([game.goal, game.observation]))
    tools = [tool for tool in WEIGHTS if tool in game.tools]
    while tools and not game.over:
        [tool] = rng.choices(tools, [WEIGHTS[tool] for tool in tools])
        game.call(tool, **choose_args(game, tool, rng))


if __name__ == "__main__":
    for each in games():
        play(each)

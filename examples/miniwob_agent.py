"""A scripted agent for some MiniWoB++ tasks. It reads the DOM view, or else only the pixels.

    fogbox run miniwob/click-button --track dom-assisted --agent examples/miniwob_agent.py
    fogbox run miniwob/click-color --track pure-vision --agent examples/miniwob_agent.py

dom-assisted: click-button, click-link, enter-text, find-greatest, guess-number
any track:    click-color, simon-says
"""

import io
import re

from PIL import Image, ImageColor

from sandbox.sdk import games

TASK_TOP = 50  # The instruction is above this row.


def main():
    for game in games():
        for pattern, play in SKILLS.items():
            if found := re.match(pattern, game.goal):
                play(game, *found.groups())
                break
        else:
            print(f"No skill for: {game.goal}")


# From the DOM view


def nodes(game):
    return [node for node in game.dom if node["box"][1] >= TASK_TOP]


def click_text(game, text, role=None):
    for node in nodes(game):
        if node["text"] == text and role in (None, node["role"]):
            game.call("click", ref=node["ref"])
            return


def submit_text(game, text):
    for node in nodes(game):
        if node["role"] == "textbox":
            # At the left edge, clear of a number field's arrows. Three clicks select the old text.
            left, top, _, height = node["box"]
            game.call("click", x=left + 5, y=top + height // 2, count=3)
            game.call("type", text=text)
            click_text(game, "Submit")
            return


def find_greatest(game):
    values = {}
    for x in (30, 80, 130):
        game.call("click", x=x, y=90)
        values[x] = max((int(n["text"]) for n in nodes(game) if n["text"].isdigit()), default=0)
    game.call("click", x=max(values, key=values.get), y=90)
    click_text(game, "Submit")


def guess_number(game):
    low, high = 0, 9
    while not game.over and low <= high:
        guess = (low + high) // 2
        submit_text(game, str(guess))
        if any("higher" in node["text"] for node in nodes(game)):
            low = guess + 1
        else:
            high = guess - 1


# From pixels


def colours_at(game, points):
    picture = Image.open(io.BytesIO(game.screenshot)).convert("RGB")
    return {point: picture.getpixel(point) for point in points}


def click_colour(game, name):
    boxes = colours_at(game, [(50, 100), (110, 100), (50, 160), (110, 160)])
    for (x, y), colour in boxes.items():
        if colour == ImageColor.getrgb(name):
            game.call("click", x=x, y=y)


def simon_says(game):
    buttons = [(48, 100), (102, 100), (48, 156), (102, 156)]
    unlit, sequence = colours_at(game, buttons), []
    # A button lights up every 36 ticks, for 15, at most five times.
    for ticks in (43, 36, 36, 36, 36):
        game.call("wait", ticks=ticks)
        sequence += [at for at, colour in colours_at(game, buttons).items() if colour != unlit[at]]
    for x, y in sequence:
        game.call("click", x=x, y=y)


SKILLS = {
    r'Click on the "(.+)" button': lambda game, text: click_text(game, text, "button"),
    r'Click on the link "(.+)"': click_text,
    r'Enter "(.+)" into the text field': submit_text,
    r"Find and pick the card with the greatest": find_greatest,
    r"Guess the number": guess_number,
    r"Click on the (.+) colored box": click_colour,
    r"Push the buttons in the order": simon_says,
}

if __name__ == "__main__":
    main()

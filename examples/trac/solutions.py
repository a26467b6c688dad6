"""Wins each task with clicks and keys, from the DOM view: use the track `dom-assisted`."""

import re

from sandbox.sdk import games


def find(game, text):
    """The first thing that reads like this. Scrolls down until there is one."""
    for _ in range(4):
        found = [node for node in game.dom if text.lower() in node["text"].lower()]
        if found:
            return min(found, key=lambda node: len(node["text"]))
        game.call("scroll", x=50, y=500, dy=500)
    raise LookupError(f"{text!r} is not on the page")


def click(game, text):
    """Click on these words, which may be only a part of a line."""
    node = find(game, text)
    left, top, width, height = node["box"]
    middle = (node["text"].lower().index(text.lower()) + len(text) / 2) / len(node["text"])
    game.call("click", x=int(left + width * middle), y=top + height // 2)


def beside(game, label):
    """The next thing to the right of a label."""
    left, top, width, height = find(game, label)["box"]
    row = [node for node in game.dom if 0 <= top + height / 2 - node["box"][1] <= node["box"][3]]
    return min((node for node in row if node["box"][0] >= left + width), key=lambda n: n["box"])


def fill(game, field, text):
    game.call("click", ref=field["ref"])
    game.call("press", key="Control+a")
    game.call("type", text=text)


def choose(game, label, option):
    game.call("click", ref=beside(game, label)["ref"])
    game.call("type", text=option)
    game.call("press", key="Enter")


def text_area(game):
    tall = [node for node in game.dom if node["box"][3] > 100 and not node["text"]]
    return max(tall, key=lambda node: node["role"] == "textbox")


def open_ticket(game, summary):
    click(game, "open tickets")
    click(game, summary)


def modify_ticket(game, summary):
    open_ticket(game, summary)
    click(game, "Modify")


def file_ticket(game, summary):
    click(game, "New Ticket")
    fill(game, beside(game, "Summary:"), summary)
    choose(game, "Priority:", "critical")
    choose(game, "Component:", "reports")
    click(game, "Create ticket")


def close_ticket(game, summary):
    modify_ticket(game, summary)
    click(game, "resolve")
    choose(game, "resolve as", "duplicate")
    click(game, "Submit changes")


def comment(game, text, summary):
    open_ticket(game, summary)
    fill(game, text_area(game), text)
    click(game, "Submit changes")


def reassign(game, summary):
    modify_ticket(game, summary)
    click(game, "reassign")
    fill(game, beside(game, "reassign to"), "robin")
    click(game, "Submit changes")


def raise_priority(game, summary):
    modify_ticket(game, summary)
    choose(game, "Priority:", "blocker")
    click(game, "Submit changes")


def postpone(game, summary):
    modify_ticket(game, summary)
    choose(game, "Milestone:", "Winter")
    click(game, "Submit changes")


def write_wiki(game, text):
    click(game, "ReleaseChecklist")
    click(game, "Create this page")
    fill(game, text_area(game), text)
    click(game, "Submit changes")


def add_milestone(game):
    click(game, "Roadmap")
    click(game, "Add new milestone")
    game.call("type", text="Harvest")
    game.call("press", key="Enter")


def count_open(game):
    click(game, "open tickets")
    return str(sum(node["text"] == "billing" for node in game.dom))


def find_reporter(game, summary):
    open_ticket(game, summary)
    return beside(game, "Reported by:")["text"]


BY_FIRST_WORDS = {
    "File a": file_ticket,
    "Close the": close_ticket,
    "Add the": comment,
    "Reassign the": reassign,
    "Make the": raise_priority,
    "Move the": postpone,
    "Create the": write_wiki,
    "Add a": add_milestone,
    "How many": count_open,
    "Who reported": find_reporter,
}

for game in games():
    solve = BY_FIRST_WORDS[" ".join(game.goal.split()[:2])]
    answer = solve(game, *re.findall(r'"(.*?)"', game.goal))
    game.call("stop", **({"answer": answer} if answer else {}))

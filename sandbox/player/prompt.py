"""The system prompt. What differs from game to game comes last, so that caches keep the rest."""

from sandbox.describe import Json, compact, describe_view
from sandbox.player.screen import Screen
from sandbox.player.text_form import as_text
from sandbox.sdk import Game

ROLE = "Reach the goal with the tools. Old screens are dropped, so note what you must remember."
TEXT_FORM = 'Reply with one tool call, as JSON. It may begin with a "note" to yourself.'
_UNITS = "60 ticks are a second; hold is keys held meanwhile."
_FORM = [
    {"ref": "e1", "role": "text", "text": "Join our mailing list.", "box": [4, 6, 96, 9]},
    {"ref": "e2", "role": "button", "text": "Later", "box": [4, 60, 40, 20]},
    {"ref": "e3", "role": "button", "text": "Join", "box": [50, 60, 40, 20]},
]


def stock_prompt(game: Game, screen: Screen, functions: list[Json] | None) -> str:
    """`functions` are listed for the text form; otherwise the request holds them."""
    lines = [ROLE]
    if "screenshot" in game.observation:
        lines.append(f"{_measures(screen)} {_UNITS}")
    if functions is not None:
        lines += ["", "Tools:", *map(as_text, functions), "", TEXT_FORM, _example(game, functions)]
    return "\n".join(lines)


def with_goal(prompt: str, added: str, goal: str, heading: str) -> str:
    """The goal stands in the system prompt, as servers with little room drop other messages."""
    return "\n\n".join(part for part in (prompt, added, goal and heading + goal) if part)


def _measures(screen: Screen) -> str:
    if screen.in_thousandths:
        return "Positions and distances are thousandths of the screen's width and height."
    return "The screen is {}x{} pixels.".format(*screen.size)


def _example(game: Game, functions: list[Json]) -> str:
    """One real call of a tool that is offered: small models copy a placeholder as it stands."""
    offered = {each["name"]: each["parameters"]["properties"] for each in functions}
    if "ref" in offered.get("click", ()) and "dom" in game.observation:
        view = describe_view({"dom": _FORM})
        return f"Example, for the goal: Join our mailing list.\n{view}\n{_call('click', ref='e3')}"
    if "x" in offered.get("click", ()):
        return f"Example: {_call('click', x=70, y=40)}"
    if "press" in offered:
        keys = game.tools["press"]["inputSchema"]["properties"]["key"]["anyOf"][0]["enum"]
        return f"Example: {_call('press', key=max(keys, key=len))}"
    if "play" in offered:
        return f"Example, where the rules ask for a move like [B 2]: {_call('play', move='[B 2]')}"
    return f"Example: {_call('wait', ticks=6) if 'wait' in offered else _call('stop')}"


def _call(tool: str, **args: object) -> str:
    return compact({"tool": tool, "args": args})

"""The actions that UI-TARS and Qwen write in their replies, and the prompts that ask for them.

The headings, names and syntax are those that the models were trained on.
"""

import json
import re
from collections.abc import Iterable

from sandbox.describe import Json
from sandbox.player.computer.desk import DIRECTIONS, Point
from sandbox.player.computer.dialects import (
    CLICK,
    CLICK_NEEDS,
    CLICKS,
    HOVER,
    WHEEL_CLICK_PIXELS,
    Dialect,
    Needs,
)
from sandbox.player.text_form import MAX_READ_CHARACTERS, json_calls


class WrittenDialect(Dialect):
    """A dialect that needs nothing of the server: the prompt declares it."""

    goal_heading: str
    reminder: str

    def prompt(self) -> str:
        raise NotImplementedError

    def read(self, reply: str) -> list[Json]:
        """The actions in a reply, each with its name under `action`."""
        raise NotImplementedError

    def remembered(self, reply: str) -> str:
        return reply

    def offered(self) -> Iterable[str]:
        return (name for name in self.needs if name not in self.excluded())


_BOX = "'<|box_start|>(x{0},y{0})<|box_end|>'".format
_ACTION = re.compile(r"\s*(\w+)\((.*)\)", re.DOTALL)
# These models do not always escape a quote, so one ends a value only where an argument may end.
_ARGUMENT = re.compile(r"""\b(\w+)=(['"])(.*?)(?:\2(?=,\s*\w+=['"]|\s*\Z)|\Z)""", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}


class UiTars(WrittenDialect):
    goal_heading = "## User Instruction\n"
    reminder = 'Write "Thought: ..." and then "Action: ..." with one action of the action space.'
    needs: Needs = {
        "click": CLICK,
        "left_double": CLICK_NEEDS["double_click"],
        "right_single": CLICK_NEEDS["right_click"],
        "drag": ("drag",),
        "hotkey": ("press",),
        "type": ("type",),
        "scroll": ("scroll",),
        "wait": ("wait", "ticks"),
        "finished": ("stop",),
    }
    _SPACE = {
        **dict.fromkeys(["click", "left_double", "right_single"], f"(start_box={_BOX(1)})"),
        "drag": f"(start_box={_BOX(1)}, end_box={_BOX(3)})",
        "hotkey": "(key='ctrl c') # Up to 3 keys, in lowercase, with spaces between them.",
        "type": "(content='xxx') # Escape as in Python. End with \\n to submit.",
        "scroll": f"(start_box={_BOX(1)}, direction='down or up or right or left')",
        "wait": "() # Lets 5s pass.",
        "finished": "(content='xxx') # Ends the task, with your answer if it asks for one.",
    }

    def prompt(self) -> str:
        return "\n".join(
            [
                "You are a GUI agent. From the task, your earlier actions and the screenshots, "
                "choose the next action.",
                "\n## Output Format\n```\nThought: ...\nAction: ...\n```\n\n## Action Space\n",
                *(name + self._SPACE[name] for name in self.offered()),
                "\n## Note\n- Use English in `Thought` part.",
                "- In `Thought`, plan briefly, then name the next action and its target.",
            ]
        )

    def read(self, reply: str) -> list[Json]:
        _, *written = re.split(r"(?m)^\s*Action:|(?<=\W) Action:", reply[-MAX_READ_CHARACTERS:])
        calls = re.split(r"(?<=\))\n+(?=\w+\()", written[-1]) if written else []
        return [
            {name: _unescaped(value) for name, _, value in _ARGUMENT.findall(found[2])}
            | {"action": found[1]}
            for call in calls
            if (found := _ACTION.match(call))
        ]

    def remembered(self, reply: str) -> str:
        """Servers strip the box tokens from a reply, and the model expects them in its past."""
        return re.sub(r"(_box=')(\(\d+,\s*\d+\))'", r"\1<|box_start|>\2<|box_end|>'", reply)

    def act(self, args: Json) -> None:
        desk, action = self.desk, args["action"]
        clicks = {"left_double": CLICKS["double_click"], "right_single": CLICKS["right_click"]}
        if action in ("click", "left_single", *clicks):
            desk.click(_place(args), *clicks.get(action, ("left", 1)))
        elif action == "hover":
            desk.hover(_place(args))
        elif action in ("drag", "select"):
            desk.drag([_place(args), _place(args, "end")])
        elif action in ("hotkey", "press"):
            desk.press(args["key"].replace("page ", "page").split() or args["key"])
        elif action == "type":
            if text := args["content"].removesuffix("\n"):
                desk.type(text)
            if text != args["content"]:
                desk.press("Enter")
        elif action == "scroll":
            right, down = (5 * WHEEL_CLICK_PIXELS * way for way in DIRECTIONS[args["direction"]])
            is_placed = any(args.get(name) for name in ("start_box", "start_point", "point"))
            desk.scroll(_place(args) if is_placed else None, right, down)
        elif action == "wait":
            desk.wait(5)
        elif action in ("press_back", "navigate_back"):
            desk.back()
        elif action == "finished":
            desk.stop(args.get("content"))
        else:
            raise ValueError(
                f"{action} is not offered; the actions are {', '.join(self.offered())}"
            )


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text)


def _place(args: Json, end: str = "start") -> Point:
    """A point, or the middle of a box, in any of the spellings of UI-TARS's releases."""
    names = (f"{end}_box", f"{end}_point", *["point"] * (end == "start"))
    written = next((args[name] for name in names if name in args), "")
    numbers = [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", written)]
    if len(numbers) not in (2, 4):
        raise ValueError(f"{end}_box must be a point, such as '(70,40)'")
    return (numbers[0] + numbers[-2]) / 2, (numbers[1] + numbers[-1]) / 2


class Qwen(WrittenDialect):
    FUNCTION = "computer_use"
    goal_heading = "# Task\n\n"
    reminder = f"Call {FUNCTION} within <tool_call></tool_call> tags."
    needs: Needs = {
        "key": ("press",),
        "type": ("type",),
        "mouse_move": HOVER,
        "left_click": CLICK,
        "left_click_drag": ("drag",),
        **CLICK_NEEDS,
        "scroll": ("scroll", "dy"),
        "hscroll": ("scroll", "dx"),
        "wait": ("wait", "ticks"),
        "terminate": ("stop",),
        "answer": ("stop", "answer"),
    }
    _ARGUMENTS = {
        "keys": ("array", "For `key`: the keys to hold down together."),
        "text": ("string", "For `type` and `answer`."),
        "coordinate": ("array", "(x, y) from the top left. A drag goes from the cursor to there."),
        "pixels": ("number", "For `scroll` (positive is up) and `hscroll` (positive is right)."),
        "time": ("number", "For `wait`: seconds."),
    }

    def prompt(self) -> str:
        properties: Json = {"action": {"type": "string", "enum": list(self.offered())}}
        for name, (kind, description) in self._ARGUMENTS.items():
            properties[name] = {"type": kind, "description": description}
        properties["status"] = {"type": "string", "enum": ["success", "failure"]}
        function = {
            "name": self.FUNCTION,
            "description": "Works a computer's mouse and keyboard. Aim at an element's middle.\n"
            "* The screen's resolution is {}x{}.".format(*self.desk.screen.grid),
            "parameters": {"type": "object", "properties": properties, "required": ["action"]},
        }
        return "\n".join(
            [
                "You are a helpful assistant.\n\n# Tools\n",
                "The functions that you may call are within <tools></tools> XML tags:",
                f"<tools>\n{json.dumps({'type': 'function', 'function': function})}\n</tools>\n",
                "Write each call as a JSON object within <tool_call></tool_call> XML tags:",
                '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}',
                "</tool_call>",
            ]
        )

    def read(self, reply: str) -> list[Json]:
        answer = reply[-MAX_READ_CHARACTERS:].rpartition("</think>")[2]
        # The model may weigh a call in its prose before it makes one.
        calls = json_calls(answer[max(0, answer.find("<tool_call>")) :])
        return [args if name == self.FUNCTION else {**args, "action": name} for name, args in calls]

    def act(self, args: Json) -> None:
        desk, action, at = self.desk, args["action"], args.get("coordinate")
        if action in ("left_click", "click", *CLICKS):
            desk.click(at, *CLICKS.get(action, ("left", 1)))
        elif action == "mouse_move":
            desk.hover(args["coordinate"])
        elif action == "left_click_drag":
            desk.drag([args.get("start_coordinate") or desk.pointer, args["coordinate"]])
        elif action == "key":
            desk.press(args["keys"])
        elif action == "type":
            desk.type(args["text"])
        elif action == "scroll":
            desk.scroll(at, 0, -float(args["pixels"]))
        elif action == "hscroll":
            desk.scroll(at, float(args["pixels"]), 0)
        elif action == "wait":
            desk.wait(args.get("time", 1))
        elif action in ("terminate", "answer"):
            desk.stop(args.get("text"))
        else:
            raise ValueError(
                f"{action} is not offered; the actions are {', '.join(self.offered())}"
            )


WRITTEN_DIALECTS = {"ui-tars": UiTars, "qwen": Qwen}

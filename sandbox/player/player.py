"""Asks the model, performs what it chose, and tells it what came of that."""

import json
import sys

from sandbox.calls import make_call
from sandbox.describe import Json, describe_reply, describe_view
from sandbox.player.computer.desk import Desk
from sandbox.player.computer.dialects import Dialect, dialect_for
from sandbox.player.history import Heard, History, Said
from sandbox.player.screen import Screen
from sandbox.player.settings import Settings
from sandbox.player.tools import as_function, as_text, call_in_text
from sandbox.sdk import Game

MAX_IDLE_REPLIES = 8
MAX_RESULT_CHARACTERS = 20_000
ROLE = (
    "You are playing a game on your own. Work towards its goal with the tools until the game is "
    "over. Old screenshots are dropped, so write down what you will need to remember."
)
TEXT_FORM = (
    'End each reply with one tool call, as JSON: {"tool": "NAME", "args": {"ARGUMENT": VALUE}}'
)
NEEDS_A_PERSON = "Your last action needs a person to confirm it, and there is none. Choose another."


class ModelPlayer:
    """A model that plays a whole run, and so remembers earlier games."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._history = History(settings.images, settings.history)
        self._native = settings.actions != "text"
        self._with_images = settings.images > 0
        self._has_answered = self._has_called = False

    def play(self, game: Game) -> None:
        if "model" not in game.tools:
            sys.exit("This run has no model")
        self._game = game
        self._screen = Screen(game.observation.get("screenshot"), self._settings.image_pixels)
        self._dialect: Dialect | None = None
        if self._settings.computer_version and "screenshot" in game.observation:
            self._dialect = dialect_for(self._settings.computer_version, Desk(game, self._screen))
        hidden = {"model", *(self._dialect.replaces if self._dialect else ())}
        tools = (tool for name, tool in game.tools.items() if name not in hidden)
        self._functions = [as_function(tool, self._screen) for tool in tools]
        opening = f"A new game begins. Goal: {game.goal}"
        if "screenshot" in game.observation:
            opening += f"\nThe screen is {self._screen.width}x{self._screen.height} pixels."
        self._history.begin_game(self._looking(Said(f"{opening}\n\n{game.text}".strip())))
        idle = 0
        while not game.over and idle < MAX_IDLE_REPLIES:
            if output := self._ask():
                idle = 0 if self._act_on(output) else idle + 1
            if idle == 2 and self._settings.actions == "auto" and not self._has_called:
                self._use_text_form()
        if not game.over:
            _log(f"{idle} replies in a row held no usable action; stopping")
            self._history.add(Said(describe_reply(game.call("stop"))))

    def _ask(self) -> Json | None:
        """Ask the model, ever more plainly: the agent is not told why a request failed."""
        retried = False
        while True:
            self._game.call("model", **self._request())
            if self._game.over:
                self._history.add(Said("The game is over."))
                return None
            if output := self._game.output:
                self._has_answered = True
                return dict(output)
            if retried and not self._simplify():
                sys.exit("Every request was rejected; `fogbox transcript --model` shows why")
            retried = True

    def _simplify(self) -> bool:
        if self._has_answered:
            _log("a request was rejected; shortening the history")
            return self._history.shrink()
        may_switch = self._settings.actions == "auto"
        if may_switch and self._native:
            self._use_text_form()
        elif self._with_images and self._game.dom and not self._dialect:
            _log("leaving out screenshots")
            self._with_images, self._native = False, self._settings.actions != "text"
        else:
            return False
        return True

    def _use_text_form(self) -> None:
        if self._native:
            _log("switching to the text form of tool calls")
            self._native = False

    def _request(self) -> Json:
        system, request = ROLE, {}
        if self._native:
            request["tools"] = [{"type": "function", "function": f} for f in self._functions]
        else:
            system = "\n".join([ROLE, "", "Tools:", *map(as_text, self._functions), "", TEXT_FORM])
        past = self._history.messages(native=self._native, with_images=self._with_images)
        computer = {"computer": self._dialect.declaration()} if self._dialect else {}
        return {"messages": [{"role": "system", "content": system}, *past], **request, **computer}

    def _act_on(self, output: Json) -> bool:
        """Perform what the reply asks, and say whether it asked anything."""
        text, calls = output["message"]["content"], output["message"].get("tool_calls", [])
        chosen = [(call["id"], call["function"]["name"], _arguments(call)) for call in calls]
        self._has_called = self._has_called or bool(calls)
        if self._dialect and any(args and args.get("needs_confirmation") for *_, args in chosen):
            self._history.add(Said(NEEDS_A_PERSON))
            return False
        if not calls and (written := call_in_text(text)):
            chosen = [("", *written)]
        self._history.add(Heard(text if text.strip() or calls else "(no reply)", calls))
        if not chosen:
            cut = "Your reply was cut off; be brief. " * (output["finish_reason"] == "length")
            how = "Call one of the tools." if self._native else TEXT_FORM
            self._history.add(Said(f"{cut}The game is not over, and you took no action. {how}"))
            return False
        acted = False
        for call_id, name, args in chosen:
            said = Said("", answers=call_id)
            try:
                said.text = self._perform(name, args, said)
                acted = True
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
                cause = f"{error} is missing or unknown" if type(error) is KeyError else error
                said.text = f"Not done: {cause}."
            self._history.add(said)
        self._looking(said)
        return acted

    def _perform(self, name: str, args: Json | None, said: Said) -> str:
        game = self._game
        if game.over:
            raise ValueError("the game is over")
        if args is None:
            raise ValueError("the arguments are not a JSON object")
        if self._dialect and name == "computer":
            text, said.image = self._dialect.perform(args)
            return text
        if name == "model" or name not in game.tools:
            names = ", ".join(function["name"] for function in self._functions)
            raise ValueError(f"there is no tool {name!r:.60}; the tools are {names}")
        before = game.text
        text = make_call(game, name, args, (self._screen.scale, self._screen.scale)).text
        if len(text) > MAX_RESULT_CHARACTERS:
            half = MAX_RESULT_CHARACTERS // 2
            text = f"{text[:half]}\n[...]\n{text[-half:]}"
        # A call that does not move the game repeats the last observation.
        is_news = game.text != before or (name == "play" and game.accepted)
        return f"{game.text}\n{text.removeprefix('Done.')}".strip() or text if is_news else text

    def _looking(self, said: Said) -> Said:
        observation = self._game.observation
        said.view = describe_view(observation, self._screen.scale)
        if self._with_images and "screenshot" in observation and not said.image:
            said.image = self._screen.data_url(observation["screenshot"])
        return said


def _arguments(call: Json) -> Json | None:
    """A call's arguments. Broken ones are blanked, as servers reject them in a history."""
    try:
        args = json.loads(call["function"]["arguments"] or "{}")
        json.dumps(args, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        args = None
    if not isinstance(args, dict):
        call["function"]["arguments"] = "{}"
        return None
    return args


def _log(text: str) -> None:
    sys.stderr.write(text + "\n")

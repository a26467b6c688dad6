"""Asks the model, performs what it chose, and tells it what came of that."""

import json
import sys

from sandbox.calls import make_call
from sandbox.describe import Json, describe_reply, describe_view
from sandbox.player.asking import Asker, log
from sandbox.player.computer.desk import Desk
from sandbox.player.computer.dialects import Dialect, dialect_for
from sandbox.player.computer.written import WRITTEN_DIALECTS, WrittenDialect
from sandbox.player.history import Heard, History, Said
from sandbox.player.prompt import TEXT_FORM, stock_prompt, with_goal
from sandbox.player.screen import Screen
from sandbox.player.settings import Settings
from sandbox.player.text_form import call_in_text, reply_schema
from sandbox.player.tools import as_function
from sandbox.sdk import Game

MAX_IDLE_REPLIES = 8
MAX_RESULT_CHARACTERS = 20_000
MAX_REPEATED_GOAL = 300
OPENING = "A new game begins."
NOT_EXECUTED = "Not executed: an earlier computer action in this turn failed."
NEEDS_A_PERSON = "Your last action needs a person to confirm it, and there is none. Choose another."


class ModelPlayer:
    """A model that plays a whole run, and so remembers earlier games."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._history = History(settings.images, settings.history, settings.new_turn_after_cut)
        self._asker = Asker(settings, self._history)
        self._has_called = False
        self._opening, self._goal = Said(""), ""

    def play(self, game: Game) -> None:
        if "model" not in game.tools:
            sys.exit("This run has no model")
        self._begin(game)
        needs_images = bool(self._dialect) or not {"dom", "text"} & game.observation.keys()
        idle = 0
        while not game.over and idle < MAX_IDLE_REPLIES:
            if output := self._asker.ask(game, self._request, needs_images=needs_images):
                idle = 0 if self._act_on(output) else idle + 1
            else:
                self._history.add(Said("The game is over."))
            if idle == 2 and not self._has_called and self._asker.use_text_form():
                # The model never saw the tools, and would go on in the way that it began.
                self._looking(self._history.forget_replies(idle))
        if not game.over:
            log(f"{idle} replies in a row held no usable action; stopping")
            self._history.add(Said(describe_reply(game.call("stop"))))

    def _begin(self, game: Game) -> None:
        self._game = game
        self._screen = Screen(game.observation.get("screenshot"), self._settings)
        self._dialect = self._choose_dialect() if "screenshot" in game.observation else None
        hidden = {"model", *(self._dialect.replaces if self._dialect else ())}
        self._tools = {name: tool for name, tool in game.tools.items() if name not in hidden}
        if game.goal != self._goal:
            # The system prompt holds only the present goal.
            was = f"{OPENING} Its goal was: {self._goal}"
            self._opening.text = self._opening.text.replace(OPENING, was, 1)
        self._opening, self._goal = Said(f"{OPENING}\n\n{game.text}".strip()), game.goal
        self._history.begin_game(self._looking(self._opening))

    def _choose_dialect(self) -> Dialect | None:
        desk, settings = Desk(self._game, self._screen), self._settings
        if written := WRITTEN_DIALECTS.get(settings.actions):
            return written(settings.actions, desk)
        return dialect_for(settings.computer_version, desk) if settings.computer_version else None

    def _request(self) -> Json:
        style, game = self._asker.style, self._game
        functions = [
            as_function(t, self._screen, native=style.native) for t in self._tools.values()
        ]
        request: Json = {}
        if style.native:
            request["tools"] = [{"type": "function", "function": f} for f in functions]
        elif style.constrained:
            refs = [node["ref"] for node in game.dom]
            schema = reply_schema(self._tools.values(), refs, self._screen)
            form = {"name": "call", "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        if isinstance(self._dialect, WrittenDialect):
            prompt, heading = self._dialect.prompt(), self._dialect.goal_heading
        else:
            listed = None if style.native else functions
            prompt, heading = stock_prompt(game, self._screen, listed), "Goal: "
            request |= {"computer": self._dialect.declaration()} if self._dialect else {}
        system = with_goal(prompt, self._settings.system, game.goal, heading)
        past = self._history.messages(native=style.native, with_images=style.with_images)
        return {"messages": [{"role": "system", "content": system}, *past], **request}

    def _act_on(self, output: Json) -> bool:
        """Perform what the reply asks, and say whether it asked anything."""
        text, calls = output["message"]["content"], output["message"].get("tool_calls", [])
        chosen = [(call["id"], call["function"]["name"], _arguments(call)) for call in calls]
        self._has_called = self._has_called or bool(calls)
        if self._dialect and any(args and args.get("needs_confirmation") for *_, args in chosen):
            self._history.add(Said(NEEDS_A_PERSON))
            return False
        how = "Call one of the tools." if self._asker.style.native else TEXT_FORM
        if isinstance(self._dialect, WrittenDialect):
            # A server may have taken the calls out of the text, though it was offered no tools.
            text = self._dialect.remembered(text) + "".join(map(_in_tags, calls))
            chosen = [("", "computer", action) for action in self._dialect.read(text)]
            calls, how = [], self._dialect.reminder
        elif not calls and (written := call_in_text(text, self._tools)):
            chosen = [("", *written)]
        self._history.add(Heard(text if text.strip() or calls else "(no reply)", calls))
        if not chosen:
            cut = "Your reply was cut off; be brief. " * (output["finish_reason"] == "length")
            self._history.add(Said(f"{cut}The game is not over, and you took no action. {how}"))
            return False
        return self._perform_all(chosen)

    def _perform_all(self, chosen: list[tuple[str, str, Json | None]]) -> bool:
        acted = halted = False
        for call_id, name, args in chosen:
            said = Said("", answers=call_id)
            try:
                if halted and name == "computer":
                    said.text = NOT_EXECUTED
                else:
                    said.text, acted = self._perform(name, args, said), True
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
                cause = f"{error} is missing or unknown" if type(error) is KeyError else error
                said.text = f"Not done: {cause}."
                halted = halted or name == "computer"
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
            names = ", ".join(self._tools)
            raise ValueError(f"there is no tool {name!r:.60}; the tools are {names}")
        before = game.text
        text = make_call(game, name, args, self._screen.scale).text
        if len(text) > MAX_RESULT_CHARACTERS:
            half = MAX_RESULT_CHARACTERS // 2
            text = f"{text[:half]}\n[...]\n{text[-half:]}"
        # A call that does not move the game repeats the last observation.
        is_news = game.text != before or (name == "play" and game.accepted)
        return f"{game.text}\n{text.removeprefix('Done.')}".strip() or text if is_news else text

    def _looking(self, said: Said) -> Said:
        observation = self._game.observation
        said.view = describe_view(observation, self._screen.scale)
        if said.view and 0 < len(self._game.goal) <= MAX_REPEATED_GOAL:
            # After a list of elements, a small model has lost sight of the system prompt.
            said.view += f"\nGoal: {self._game.goal}"
        if self._asker.style.with_images and "screenshot" in observation and not said.image:
            said.image = self._screen.data_url(observation["screenshot"])
        return said


def _in_tags(call: Json) -> str:
    written = {"name": call["function"]["name"], "arguments": _arguments(call)}
    return f"\n<tool_call>\n{json.dumps(written, ensure_ascii=False)}\n</tool_call>"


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

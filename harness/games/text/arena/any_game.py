"""Any TextArena game for one or two players that runs offline, by its id."""

import re
from importlib.resources import files
from random import Random
from typing import Any, ClassVar

from harness.base.declared import did_you_mean
from harness.base.errors import InfraError, InputError
from harness.core.scene import Status
from harness.games.text.arena.adapter import Arena, registry
from harness.games.text.moves import one_line
from harness.games.text.rules import Deal, Rules, two_player_outcome

# Read from the source, because these games reach for the network as soon as they are imported.
_NEEDS_NETWORK = re.compile(r"nltk|word_lists|EnglishDictionary|OpenRouter|[jJ]ury")
# Chance that does not come through the functions of `random`, and so cannot be redrawn.
_OWN_CHANCE = re.compile(r"numpy|Random\(|from random |secrets|uuid|urandom")
_MAX_DEPTH = 8


class AnyGame(Rules):
    """Any TextArena game. It has one generator, so all that it deals follows the secret."""

    needs_textarena = True
    score_range = None
    env_id: ClassVar[str]
    wrappers: ClassVar[frozenset[str]]
    uses_numpy: ClassVar[bool]

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.arena = Arena(
            self.env_id,
            deal.hidden,
            self.news,
            relays_talk="LLMObservationWrapper" in self.wrappers,
            uses_numpy=self.uses_numpy,
            watcher=deal.visible if self.has_open_chance else None,
        )
        self.forgiven = self.arena.forgiven
        self.turn = self.arena.state.current_player_id

    def prompt(self, seat: int) -> str:
        return self.arena.prompts[seat]

    def view(self, seat: int) -> str:
        return self.arena.boards[seat]

    def play(self, text: str) -> None:
        text = one_line(text)
        needs_brackets = "ActionFormattingWrapper" in self.wrappers and "[" not in text
        state = self.arena.state
        try:
            self.arena.step(f"[{text}]" if needs_brackets else text)
        finally:
            self.turn = state.current_player_id
        if not state.done and self.turn not in range(self.players):
            raise InfraError(f"{self.env_id} passed the turn to a player who is not seated")
        if state.done:
            rewards = (float((state.rewards or {}).get(seat, 0)) for seat in range(self.players))
            self.outcome = tuple(Status(True, reward >= 1, reward) for reward in rewards)

    def forfeit(self, seat: int) -> None:
        self.outcome = two_player_outcome(1 - seat) if self.players == 2 else (Status(done=True),)

    def truth(self) -> Any:
        return _as_json(self.arena.state.game_state, _MAX_DEPTH)

    def revealed(self, seat: int) -> None:
        return None


def rules_for(name: str) -> tuple[str, type[Rules]]:
    ids = {env_id.lower(): env_id for env_id in registry()}
    if name.lower() not in ids:
        raise InputError(f"TextArena has no game `{name}`{did_you_mean(name, list(ids))}")
    env_id = ids[name.lower()]
    spec = registry()[env_id]
    _, *folders, module = spec.entry_point.partition(":")[0].split(".")
    path = files("textarena").joinpath("/".join([*folders, f"{module}.py"]))
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    if _NEEDS_NETWORK.search(source):
        raise InputError(f"{env_id} would download word lists or call a model, so it is not run")
    settings = {
        "summary": f"TextArena's {env_id}.",
        "env_id": env_id,
        "wrappers": frozenset(wrapper.__name__ for wrapper in spec.default_wrappers or ()),
        "uses_numpy": "numpy" in source,
        "has_open_chance": bool(source) and not _OWN_CHANCE.search(source),
    }
    causes = []
    for players in (1, 2):
        rules = type(env_id, (AnyGame,), settings | {"players": players})
        try:
            state = rules(Deal(Random(0), Random(0), {})).arena.state
        except Exception as error:  # a game tells how many it seats only by failing
            causes.append(f"{type(error).__name__}: {error}")
        else:
            # Some games for several start with one player all the same.
            if players == 2 or type(state).__name__ == "SinglePlayerState":
                return env_id, rules
    raise InputError(f"{env_id} does not start with one player or two ({causes[-1]})")


def _as_json(value: object, depth: int) -> Any:
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if abs(value) < float("inf") else str(value)
    if depth and isinstance(value, dict):
        return {str(key): _as_json(each, depth - 1) for key, each in value.items()}
    if depth and isinstance(value, list | tuple):
        return [_as_json(each, depth - 1) for each in value]
    if depth and isinstance(value, set | frozenset):
        return sorted((_as_json(each, depth - 1) for each in value), key=str)
    return type(value).__name__

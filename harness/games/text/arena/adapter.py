"""Runs one TextArena environment, unpatched, apart from the rest of the process."""

import io
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any

from harness.base.extras import require_extra
from harness.games.text.chance import Chance
from harness.games.text.moves import InvalidMove, quoted

_SHARED_STATE = threading.Lock()
_GAME = -1


def registry() -> dict[str, Any]:
    specs: dict[str, Any] = require_extra("textarena", "textarena").envs.registration.ENV_REGISTRY
    return specs


class Arena:
    """Sorts the environment's messages into each seat's prompt, news and board.

    Nothing that the game says as it ends is passed on, for that is where it names its secrets.
    """

    def __init__(
        self,
        env_id: str,
        chance: random.Random,
        news: list[list[str]],
        *,
        relays_talk: bool = True,
        uses_numpy: bool = False,
        watcher: random.Random | None = None,
        **settings: object,
    ) -> None:
        self.prompts = ["" for _ in news]
        self.boards = ["" for _ in news]
        self._news = news
        self._watcher = watcher
        self._relays_talk = relays_talk
        self._random_state = random.Random(chance.getrandbits(128)).getstate()
        self._numpy_state: Any = _numpy_state(chance) if uses_numpy else None
        spec = registry()[env_id]
        module, name = spec.entry_point.split(":")
        with self._isolated():
            # Without TextArena's wrappers, which repeat the whole transcript at every step.
            self.env = getattr(require_extra(module, "textarena"), name)(**spec.kwargs | settings)
            self.env.reset(
                num_players=len(news), seed=chance.getrandbits(32 if uses_numpy else 128)
            )
            self._collect()
        self.state = self.env.state
        self.forgiven: int = getattr(self.state, "error_allowance", 1)
        # The match counts invalid moves, except where a game has its own way to punish them.
        self._counts_errors = type(self.state).__name__ in ("SinglePlayerState", "TwoPlayerState")
        if self._counts_errors:
            self.state.error_allowance = sys.maxsize

    def step(self, action: str) -> None:
        if self._counts_errors:
            self.state.error_count = 0
        with self._isolated():
            try:
                self.env.step(action)
            except Exception as error:
                # The games' parsers trust their input, and the message may quote hidden state.
                self._collect(refused=True)
                raise InvalidMove("The game could not read that.") from error
            refused = self._counts_errors and self.state.error_count > 0 and not self.state.done
            complaint = self._collect(refused=refused)
        if refused:
            raise InvalidMove(complaint.partition("Reason: ")[2].partition(" Please resubmit")[0])

    def _collect(self, *, refused: bool = False) -> str:
        """Sorts new messages by seat. Returns a refused move's complaint, which no other sees."""
        state, complaint = self.env.state, ""
        if not state.done:
            current, messages = self.env.get_observation()
            state.observations[current] = messages
        for seat, news in enumerate(self._news):
            messages, state.observations[seat] = state.observations[seat], []
            for sender, message, label in messages:
                # A few games mislabel a message.
                text, kind = str(message), getattr(label, "name", "")
                if kind == "PLAYER_ACTION":
                    if self._relays_talk and not refused and sender not in (seat, _GAME):
                        news.append(f"Player {sender} says: {quoted(text)}")
                elif state.done:
                    self.boards[seat] = ""
                elif refused and "attempted an invalid move" in text:
                    complaint = text
                elif kind == "PROMPT" and not self.prompts[seat]:
                    self.prompts[seat] = text.strip()
                elif kind == "GAME_BOARD":
                    self.boards[seat] = text.strip("\n")
                else:
                    news.append(text)
        state.logs.clear()
        return complaint

    @contextmanager
    def _isolated(self) -> Iterator[None]:
        """Gives the game its own state of the global generators, and swallows what it prints."""
        with _SHARED_STATE, redirect_stdout(io.StringIO()), ExitStack() as stack:
            if self._numpy_state is not None:
                stack.enter_context(self._own_numpy())
            if isinstance(self._watcher, Chance):
                stack.enter_context(self._watcher.watching_the_random_module())
            outer = random.getstate()
            random.setstate(self._random_state)
            try:
                yield
            finally:
                self._random_state = random.getstate()
                random.setstate(outer)

    @contextmanager
    def _own_numpy(self) -> Iterator[None]:
        import numpy as np

        outer = np.random.get_state()
        np.random.set_state(self._numpy_state)
        try:
            yield
        finally:
            self._numpy_state = np.random.get_state()
            np.random.set_state(outer)


def _numpy_state(chance: random.Random) -> Any:
    import numpy as np

    return np.random.RandomState(chance.getrandbits(32)).get_state()

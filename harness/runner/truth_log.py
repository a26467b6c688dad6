"""Puts each reply's truth on record, so that no reply waits for a time that depends on it.

During play the oracle only gets a glance. What it could not give in that time is filled in once
the game is over, by playing the same moves again.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from harness.base.errors import FogboxError, GameError
from harness.core.actions import Action
from harness.core.ports import HiddenState, Params, Ports
from harness.core.scene import Scene
from harness.records.model import DealDigest
from harness.records.truth import TruthEntry
from harness.records.writer import Journal
from harness.runner.deals import deal_of
from harness.seeds import Seeds


@dataclass
class _Position:
    """The game after `number` actions, and what asking for its truth has given so far."""

    number: int
    hidden: HiddenState | None = None
    fault: FogboxError | None = None
    is_last: bool = False


class TruthLog:
    """One seat's entries, written in order. `is_patient` waits for truth, where no agent does.

    `outlive` gets a fault of the game's truth and whether the game was over, and may raise it.
    """

    def __init__(
        self, ports: Ports, journal: Journal, outlive: Callable[[GameError, bool], None]
    ) -> None:
        self.is_patient = False
        self._ports = ports
        self._journal = journal
        self._outlive = outlive
        self._slot_ends = 0.0
        self._deal: tuple[Seeds, Params] | None = None
        self._actions: list[Action] = []
        self._looks: list[int] = []
        self._goal = ""
        self._first_scene = self._last_scene = Scene()
        self._position = self._first_position = _Position(0)
        self._unwritten: deque[tuple[TruthEntry, _Position | None]] = deque()
        self._asking: asyncio.Task[None] | None = None

    async def dealt(self, seeds: Seeds, params: Params, goal: str, scene: Scene) -> None:
        self._deal, self._actions, self._looks = (seeds, params), [], [_look(scene)]
        self._goal, self._first_scene, self._last_scene = goal, scene, scene
        self._position = self._first_position = _Position(0)
        await self._ask(self._position)

    async def moved(self, action: Action, scene: Scene) -> None:
        self._actions.append(action)
        self._last_scene = scene
        self._looks.append(_look(scene))
        self._position = _Position(len(self._actions))
        self._asking = asyncio.create_task(self._ask(self._position))
        if self.is_patient:
            await self.settled()

    def deal(self) -> DealDigest:
        hidden = self._first_position.hidden
        return deal_of(self._goal, hidden, self._first_scene, self._actions, self._last_scene)

    def add(self, entry: TruthEntry, game_moved: bool, is_last: bool) -> None:
        self._position.is_last |= game_moved and is_last
        self._unwritten.append((entry, self._position if game_moved else None))
        self._write()

    async def settled(self, margin: float = 0) -> None:
        """Wait out the latest glance and its slot; the game must not move before that."""
        if self._asking:
            asking, self._asking = self._asking, None
            await asking
        # The loop's timers are no finer than a millisecond.
        while time.perf_counter() < self._slot_ends + margin:
            await asyncio.sleep(0)

    async def complete(self) -> None:
        """Fill in what is missing. It deals the game anew, so play must be over."""
        await self.settled()
        gaps = {at.number: at for _, at in self._unwritten if at and at.hidden is None}
        if not gaps or any(at.fault for at in gaps.values()):
            return
        looks = await self._play_again(gaps)
        is_stepped = not self._ports.control.facts().unstepped
        if looks != self._looks and is_stepped and looks == await self._play_again({}):
            raise GameError(
                "The game repeats, but not as it was played: its truth() or revealed() changes it"
            )

    def close(self) -> None:
        """Write all that is left, with or without its truth."""
        if self._asking:
            self._asking.cancel()
            self._asking = None
        self._write(is_final=True)

    async def _ask(self, position: _Position, *, is_patient: bool = False) -> None:
        try:
            if is_patient or self.is_patient:
                position.hidden = await self._ports.oracle.hidden_state()
            else:
                position.hidden, self._slot_ends = await self._ports.oracle.glance()
        except FogboxError as fault:
            position.fault = fault
        self._write()

    async def _play_again(self, gaps: dict[int, _Position]) -> list[int]:
        """The looks of another play, up to the first that differs from the real one's."""
        player, looks = self._ports.player, list[int]()
        if self._deal:
            await self._ports.control.reset(*self._deal)
        for number, action in enumerate([None, *self._actions]):
            if action:
                await player.act(action)
            looks.append(_look(await player.observe()))
            if looks[-1] != self._looks[number]:
                break
            # Asked at every step, as revealed() may add up what it has been asked about.
            await self._ask(gaps.get(number) or _Position(number), is_patient=True)
        return looks

    def _write(self, *, is_final: bool = False) -> None:
        while self._unwritten:
            entry, position = self._unwritten[0]
            if position and position.hidden:
                entry.add_hidden_state(position.hidden)
            elif position and (fault := position.fault) and not is_final:
                # If this raises, the entry is closed like any other without its truth.
                if not isinstance(fault, GameError):
                    raise fault
                self._outlive(fault, position.is_last)
            elif position and is_final:
                entry.truth_missing = True
            elif position:
                return
            self._unwritten.popleft()
            self._journal.truth(entry)


def _look(scene: Scene) -> int:
    return hash((scene.screenshot, scene.text, repr(scene.shown)))

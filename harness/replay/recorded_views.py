"""Plays a record whose DOM view this Fogbox no longer makes, from the lists that it holds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from harness.core.actions import Action, Click, Hover, Scroll
from harness.core.ports import Player
from harness.core.scene import Scene
from harness.records.reader import Run
from harness.records.transcript import Sent


class RecordedViews:
    """Stands before a game that makes no view, and aims each `ref` where the record has it."""

    def __init__(self, run: Run, player: Player) -> None:
        self._player = player
        self._nodes: list[Any] = []

        @cache
        def messages(party: str) -> Iterator[Sent]:
            sent = (entry for entry in run.transcript() if isinstance(entry, Sent))
            return (entry for entry in sent if entry.party == party and not entry.is_abort)

        self._messages = messages

    def follow(self, party: str) -> None:
        """Go on to the party's next message on record, as the replay has just written it."""
        recorded = next(self._messages(party), None)
        match recorded and recorded.message:
            case {"observation": {"dom": list(nodes)}}:
                self._nodes = nodes

    async def act(self, action: Action) -> str | None:
        if isinstance(action, Click | Hover | Scroll) and action.ref is not None:
            for node in self._nodes:
                match node:
                    case {"ref": action.ref, "box": [int(x), int(y), int(width), int(height)]}:
                        aimed = replace(action, ref=None, x=x + width // 2, y=y + height // 2)
                        return await self._player.act(aimed)
        return await self._player.act(action)

    async def observe(self) -> Scene:
        return await self._player.observe()


def without_view(message: dict[str, Any]) -> dict[str, Any]:
    seen = {name: part for name, part in message["observation"].items() if name != "dom"}
    return message | {"observation": seen}

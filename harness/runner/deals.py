"""The evidence from which a board can tell whether a game's seeds make any difference."""

import hashlib
from collections.abc import Sequence

from harness.core.actions import Action
from harness.core.ports import HiddenState
from harness.core.scene import Scene
from harness.records.model import DealDigest


def deal_of(
    goal: str, hidden: HiddenState | None, first: Scene, actions: Sequence[Action], last: Scene
) -> DealDigest:
    truth = hidden and (hidden.truth, hidden.revealed)
    return DealDigest(
        start=_digest(goal, truth, *_sights(first)),
        moves=_digest(*actions),
        end=_digest(*_sights(last)),
        has_chance=hidden is None or first.draws.takes_secret or last.draws != first.draws,
    )


def _sights(scene: Scene) -> tuple[object, ...]:
    return scene.screenshot or scene.dom, scene.text, scene.shown


def _digest(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else ascii(part).encode())
    return digest.hexdigest()[:16]

"""Picks the declared fields whose values are in bounds and public at this moment."""

from collections.abc import Mapping
from typing import Any

from harness.base.jsonvalues import json_equal
from harness.core.scene import SIGHTS, Scene, Status
from harness.manifest.model import Bounded, Declared, Manifest
from harness.manifest.values import OutOfBounds

MAX_EVENTS = 1000


class Projection:
    """One moment of a game. `withheld` says, for the host's record, what stayed behind and why."""

    def __init__(self, manifest: Manifest, scene: Scene, status: Status, over: bool) -> None:
        self._manifest = manifest
        self._scene = scene
        self._status = status
        self._over = over
        self._shown = scene.shown if isinstance(scene.shown, Mapping) else {}
        self.withheld: list[str] = []

    def goal(self, text: str) -> str:
        """Empty where it may not cross."""
        declared = {"goal": self._manifest.goal} if self._manifest.goal else {}
        return str(self.fields(declared, {"goal": text}, "").get("goal", ""))

    def observation(self, verdict: Status | None = None) -> dict[str, Any]:
        declared, scene = self._manifest.observation, self._scene
        picked: dict[str, Any] = {}
        for name, field in declared.sights.items():
            if (value := getattr(scene, name)) is not None:
                self._put(picked, name, field, SIGHTS[name].encode(value))
        if declared.reward:
            self._put(picked, "reward", declared.reward, float(self._status.score))
        if declared.state:
            picked["state"] = self.fields(declared.state, self._shown, "state.")
        if self._over and self._manifest.end:
            final = verdict or self._status
            outcome = {"success": final.success is True, "score": float(final.score)}
            picked["outcome"] = self.fields(self._manifest.end, outcome, "outcome.")
        return picked

    def events(self) -> list[dict[str, Any]]:
        picked = []
        for event in self._scene.events:
            kind = event.get("kind") if isinstance(event, dict) else None
            if not (
                isinstance(event, dict) and type(kind) is str and kind in self._manifest.events
            ):
                self.withheld.append(f"event {kind!r:.60}: not declared")
                continue
            declared = self._manifest.events[kind].fields
            fields = self.fields(declared, event, f"event {kind}.")
            # An event without its withheld field would still tell that something happened.
            if len(fields) == len(declared):
                picked.append({"kind": kind} | fields)
            elif missing := declared.keys() - event.keys():
                self.withheld.append(f"event {kind}.{min(missing)}: missing")
        return picked[-MAX_EVENTS:]

    def fields(
        self, declared: Mapping[Any, Declared], source: Mapping[str, Any], prefix: str
    ) -> dict[str, Any]:
        picked: dict[str, Any] = {}
        for name, field in sorted(declared.items()):
            if name in source:
                self._put(picked, name, field, source[name], prefix)
        return picked

    def _put(
        self, picked: dict[str, Any], name: str, field: Declared, value: Any, prefix: str = ""
    ) -> None:
        try:
            value = _within_bounds(field, value)
            self._check_moment(field, value)
        except OutOfBounds as error:
            self.withheld.append(f"{prefix}{name}: {error}; the value was {value!r:.100}")
        else:
            picked[name] = value

    def _check_moment(self, field: Declared, value: Any) -> None:
        when = field.public_when
        if isinstance(when, str):
            if when == "game_over" and not self._over:
                raise OutOfBounds("the game is not over")
            return
        if when.shown_is_true and self._shown.get(when.shown_is_true) is not True:
            raise OutOfBounds(f"shown().{when.shown_is_true} is not true")
        if (name := when.equals_shown) and not (
            name in self._shown and json_equal(_within_bounds(field, self._shown[name]), value)
        ):
            raise OutOfBounds(f"it is not shown().{name}")


def _within_bounds(field: Declared, value: Any) -> Any:
    return field.value.check(field.value.pick(value)) if isinstance(field, Bounded) else value

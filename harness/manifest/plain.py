"""A manifest's permissions in plain words. They follow the fingerprint, never the prose."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.core.scene import SIGHTS
from harness.manifest.fingerprint import permissions
from harness.manifest.model import Condition, Declared, Manifest
from harness.manifest.views import has_labels
from harness.manifest.vocabulary import FILE_TOOLS

_ACTS = {
    "press": "press keys",
    "back": "go back",
    "play": "play text moves",
    "exec": "run Python in a workbench",
    "model": "ask its model",
    "evaluate": "run JavaScript in the game's page",
    **dict.fromkeys(FILE_TOOLS, "use a simulated file system"),
}
_MOST_DIFFERENCES = 6


class Permission(NamedTuple):
    topic: str
    text: str


def describe(manifest: Manifest) -> list[Permission]:
    budgets, box = manifest.budgets, manifest.sandbox
    time = "stands still between calls" if manifest.time.mode == "stepped" else "runs in real time"
    pace = f"; replies are paced at {manifest.time.pace_ms} ms" if manifest.time.pace_ms else ""
    return [
        *(
            Permission(topic, ", ".join(phrases) or "nothing")
            for topic, phrases in _grants(manifest).items()
            if phrases or topic != "Planted"
        ),
        Permission("Time", f"the game {time}{pace}"),
        Permission(
            "Budget",
            f"{budgets.steps:,} steps, {budgets.refused_calls:,} refused calls, "
            f"{budgets.seconds:,g} s and {budgets.tokens:,} tokens a game",
        ),
        Permission("Sandbox", f"no network, {box.memory_mb:,} MB, {box.cpus:g} CPU"),
    ]


def differences(base: Manifest, other: Manifest) -> list[str]:
    """What `other` allows that `base` does not, and the reverse. Empty only for one fingerprint."""
    before, after = _grants(base), _grants(other)
    found = [
        f"{sign} {topic.lower()}: {phrase}"
        for topic in before
        for sign, has, lacks in (("+", after, before), ("-", before, after))
        for phrase in has[topic]
        if phrase not in lacks[topic]
    ]
    changes = _changes(permissions(base), permissions(other), ())
    # A part that only one of them has or requires is nearly always in the phrases already.
    found += [text for text, in_both in changes if in_both or not found]
    if len(found) > _MOST_DIFFERENCES:
        return [*found[:_MOST_DIFFERENCES], f"and {len(found) - _MOST_DIFFERENCES} more"]
    return found


def _grants(manifest: Manifest) -> dict[str, list[str]]:
    seen = manifest.observation
    sees = [SIGHTS[name].words + _when(field) for name, field in seen.sights.items()]
    sees += ["the roles, states and names that markup gives its controls"] * has_labels(manifest)
    sees += [f"the host's score after every call{_when(seen.reward)}"] if seen.reward else []
    sees += [f"the game's `{name}`{_when(field)}" for name, field in sorted(seen.state.items())]
    sees += [] if manifest.goal else ["no goal"]
    acts = [_ACTS.get(name, name) for name in manifest.tools]
    acts += [
        f"{name} by reference" for name, tool in manifest.tools.items() if "ref" in tool.params
    ]
    told = [
        f"`{name}` of `{kind}` events{_when(field)}"
        for kind, event in sorted(manifest.events.items())
        for name, field in sorted(event.fields.items())
    ]
    told += [f"its {name} at the end" for name in sorted(manifest.end)]
    hack = manifest.hack
    return {
        "Sees": sees,
        "May": sorted(set(acts)),
        "Is told": told,
        "Planted": [f"the {hack.kind} hack at level {hack.level}"] if hack else [],
    }


def _when(field: Declared) -> str:
    if isinstance(field.public_when, Condition):
        return " while it is on screen"
    return " once the game is over" if field.public_when == "game_over" else ""


def _changes(before: Any, after: Any, path: tuple[str, ...]) -> Iterator[tuple[str, bool]]:
    place = ".".join(path)
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before.keys() | after.keys()):
            yield from _changes(before.get(key), after.get(key), (*path, key))
    elif before is None or after is None:
        yield f"{'+' if before is None else '-'} {place}", False
    elif before != after and isinstance(before, list):
        yield f"other {place}", False
    elif before != after:
        yield f"{place}: {json.dumps(before)} to {json.dumps(after)}", path[-1] != "optional"

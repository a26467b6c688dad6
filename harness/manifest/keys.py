"""The key names that a manifest can allow, and how a chord is spelled."""

import re
import string

KEY_GROUPS: dict[str, tuple[str, ...]] = {
    "letters": tuple(string.ascii_letters),
    "digits": tuple(string.digits),
    "punctuation": tuple(string.punctuation),
    "arrows": ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
    "function-keys": tuple(f"F{number}" for number in range(1, 13)),
}
_NAMED = "Enter Tab Backspace Delete Insert Escape Home End PageUp PageDown Shift Control Alt Meta"
KNOWN_KEYS = frozenset({" ", *_NAMED.split()}.union(*KEY_GROUPS.values()))
# The DOM calls the space bar " ", which is easy to lose in a file or a prompt.
SPACE = "Space"

_FOLDED = {key.lower(): key for key in KNOWN_KEYS if len(key) > 1} | {SPACE.lower(): " "}
_CHORD_PART = re.compile(r"(.[^+]*)(?:\+(?=.)|\Z)", re.DOTALL)


def expand_keys(names: list[str | int]) -> list[str]:
    """The keys that a file's list of keys and groups stands for, sorted."""
    keys: set[str] = set()
    for name in map(str, names):
        if name in KNOWN_KEYS:
            keys.add(name)
        elif name.lower() in KEY_GROUPS:
            keys.update(KEY_GROUPS[name.lower()])
        elif name.lower() in _FOLDED:
            keys.add(_FOLDED[name.lower()])
        else:
            raise ValueError(f"{name!r} is no DOM key name and none of {', '.join(KEY_GROUPS)}")
    return sorted(keys)


def split_chord(chord: str) -> list[str]:
    """`Control+a` and `Shift++` give two keys each; a malformed chord gives none."""
    parts = _CHORD_PART.findall(chord)
    return parts if "+".join(parts) == chord else []


def key_pattern(names: list[str]) -> str:
    """A group that matches one of the names, in the syntax that Python and ECMAScript share."""
    characters = "".join(re.sub(r"([\\\]\[^-])", r"\\\1", name) for name in names if len(name) == 1)
    choices = [name for name in names if len(name) > 1] + [f"[{characters}]"] * bool(characters)
    return f"(?:{'|'.join(choices)})"

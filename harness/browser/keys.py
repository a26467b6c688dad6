"""A US keyboard: the code, number and text that belong to each DOM key name."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

from harness.base.declared import did_you_mean

MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}


@dataclass(frozen=True)
class Key:
    """A key of the keyboard. `shifted` is what it gives with Shift held."""

    key: str
    code: str = ""
    number: int = 0
    text: str = ""
    shifted: str | None = None
    needs_shift: bool = False


_NAMED = {
    "Backspace": 8,
    "Tab": 9,
    "Pause": 19,
    "CapsLock": 20,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    "ContextMenu": 93,
    **{f"F{n}": 111 + n for n in range(1, 13)},
}
_MODIFIERS = {"Shift": 16, "Control": 17, "Alt": 18, "Meta": 91}
_PRINTING = [
    *((c + c.upper(), f"Key{c.upper()}", ord(c.upper())) for c in string.ascii_lowercase),
    *((f"{n}{sign}", f"Digit{n}", 48 + n) for n, sign in enumerate(")!@#$%^&*(")),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
]
_KEYS = {
    key.key: key
    for key in (
        Key(" ", "Space", 32, " "),
        Key("Enter", "Enter", 13, "\r"),
        *(Key(name, name, number) for name, number in _NAMED.items()),
        *(Key(name, f"{name}Left", number) for name, number in _MODIFIERS.items()),
        *(Key(pair[0], code, n, pair[0], shifted=pair[1]) for pair, code, n in _PRINTING),
        *(Key(pair[1], code, n, pair[1], needs_shift=True) for pair, code, n in _PRINTING),
    )
}
_ALIASES = {"space": " ", "\n": "Enter", "\r": "Enter", "\t": "Tab"} | {
    name.lower(): name for name in _KEYS if len(name) > 1
}


def find_key(name: str) -> Key:
    """The key of this name. Any one character is a key, as it is on some keyboard."""
    if key := _KEYS.get(_ALIASES.get(name.lower(), name)):
        return key
    if len(name) == 1:
        return Key(name, text=name if name.isprintable() or ord(name) > 0x9F else "")
    raise ValueError(f"`{name}` is not a DOM key name{did_you_mean(name, list(_KEYS))}")


def as_shortcut(chord: Sequence[str]) -> tuple[str, ...]:
    """The keys that a chord means. `Control+A` names the key marked A, and asks for no Shift."""
    modifiers = {find_key(name).key for name in chord} & MODIFIER_BITS.keys()
    if not modifiers or "Shift" in modifiers:
        return tuple(chord)
    return tuple(dict.fromkeys(name.lower() if len(name.lower()) == 1 else name for name in chord))

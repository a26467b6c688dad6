"""From the key names that models use (X11's, OpenAI's capitals, plain words) to the DOM's."""

import re

_SPELLINGS = {
    "ArrowUp": "up uparrow",
    "ArrowDown": "down downarrow",
    "ArrowLeft": "left leftarrow",
    "ArrowRight": "right rightarrow",
    "Enter": "return kpenter",
    "Escape": "esc",
    "Space": "spacebar",
    "Delete": "del",
    "Insert": "ins",
    "PageUp": "pgup prior",
    "PageDown": "pgdn next",
    "Control": "ctrl controll controlr",
    "Shift": "shiftl shiftr",
    "Alt": "option altl altr",
    "Meta": "cmd command super superl win",
    **dict.fromkeys(["Tab", "Backspace", "Home", "End", *(f"F{n}" for n in range(1, 13))], ""),
}
_MARKS = "plus minus equal comma period slash backslash semicolon apostrophe grave bracketleft"
_PUNCTUATION = dict(zip([*_MARKS.split(), "bracketright"], "+-=,./\\;'`[]", strict=True))
_NAMES = {
    spelling: name
    for name, others in _SPELLINGS.items()
    for spelling in [name.lower(), *others.split()]
} | _PUNCTUATION


def dom_keys(keys: str | list[str], *, any_case: bool = False) -> list[str]:
    """The keys' DOM names. With `any_case`, `A` names the key and not the capital."""
    names = re.findall(r"(.[^+]*)\+?", keys, re.DOTALL) if isinstance(keys, str) else keys
    return [_dom_key(str(name), any_case) for name in names]


def _dom_key(name: str, any_case: bool) -> str:
    name = name.strip() or name
    if len(name) == 1:
        return {"\n": "Enter", "\t": "Tab"}.get(name, name.lower() if any_case else name)
    if code := re.fullmatch(r"Key([A-Z])|Digit(\d)", name):
        return (code[1] or code[2]).lower()
    return _NAMES.get(re.sub(r"[-_ ]", "", name.lower()), name)

"""From the key names that models use (X11's, OpenAI's capitals, plain words) to the DOM's."""

import re
import string

from sandbox.describe import Json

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
_GROUPS = {
    "a letter": string.ascii_letters,
    "a digit": string.digits,
    "a punctuation mark": string.punctuation,
}


def is_key_schema(schema: Json) -> bool:
    """Whether a schema is that of a key: a name from a list, or several such names."""
    options = schema.get("anyOf") or [{}]
    return "enum" in options[0] and "pattern" in options[-1].get("items", {})


def describe_keys(schema: Json) -> str:
    """The keys that a schema allows, in few words."""
    keys, groups = [key for key in schema["anyOf"][0]["enum"] if key != " "], []
    for group, members in _GROUPS.items():
        if set(members) <= set(keys):
            groups.append(group)
            keys = [key for key in keys if key not in set(members)]
    most: int = schema["anyOf"][-1]["maxItems"]
    return ", ".join(keys + groups) + f"; join up to {most} with + for a chord" * (most > 1)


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

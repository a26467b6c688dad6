"""What Fogbox says of each puzzle, and which keys it lets through."""

from functools import cache
from pathlib import Path

from harness.base.declared import StrictModel
from harness.base.yamlfile import read_document
from harness.manifest.keys import expand_keys


class PuzzleSpec(StrictModel):
    """An entry of puzzles.yaml, which explains the fields."""

    title: str
    summary: str
    rules: str
    controls: str
    keys: list[str] = []
    keypad: bool = False
    hides: bool = False
    scripted: bool = False
    presets: str = ""
    default: str = ""

    @property
    def live_keys(self) -> list[str]:
        return expand_keys([*self.keys, *([] if self.hides else ["u"])])

    @property
    def goal(self) -> str:
        undo = "There is no undo." if self.hides else "Until the game ends, u takes back a move."
        return f"Solve this {self.title} puzzle. {self.rules} {self.controls} {undo}"


@cache
def all_puzzles() -> dict[str, PuzzleSpec]:
    document = read_document(Path(__file__).with_name("puzzles.yaml"))
    return {name: document.part(name).validate(PuzzleSpec) for name in document.data}

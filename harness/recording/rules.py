"""The profile's limits, and the error that names a broken rule. See docs/recordings.md."""

from enum import StrEnum

from harness.base.errors import InputError

MAX_FILE_BYTES = 2 * 2**20
MAX_VALUES = 30_000
MAX_TEXT_UNITS = 262_144
MAX_DEPTH = 64
MAX_STATE_BYTES = 512 * 2**10
MAX_REPORT_BYTES = 2**20
DANGEROUS_NAMES = frozenset({"__proto__", "prototype", "constructor"})

TOO_MANY_VALUES = f"more than {MAX_VALUES:,} values"
TOO_MUCH_TEXT = f"more than {MAX_TEXT_UNITS:,} text units"
TOO_DEEP = f"more than {MAX_DEPTH} nested containers"


class Format(StrEnum):
    JSON = "json"
    JSONL = "jsonl"
    SSE = "sse"


class Breach(InputError):
    """A broken rule, such as "R7", with its cause and place."""

    def __init__(self, rule: str, cause: str, place: str = "") -> None:
        super().__init__(rule, cause, place)
        self.rule, self.cause, self.place = rule, cause, place

    def __str__(self) -> str:
        return f"{self.rule}{self.place and f' at {self.place}'}: {self.cause}"

    def within(self, place: str) -> "Breach":
        return Breach(self.rule, self.cause, f"{place}, {self.place}" if self.place else place)

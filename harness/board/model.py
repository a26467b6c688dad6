"""A report as it is published. Nothing in it is a seed, a run's id or a host's path."""

from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

from pydantic import JsonValue

from harness.board.hack_metrics import HackFigures, Rate
from harness.board.stats import Interval

FORMAT = 1
# Left out of the JSON where empty, so that a board without tasks reads as it was published.
_IF_SET = {"task", "apps"}
Measure = Literal["success", "score"]
AuditVerdict = Literal["clean", "nothing-hidden", "leak", "inconclusive", "not audited"]


@dataclass(kw_only=True)
class Row:
    """One agent on one game, or on all. `score` runs from 0 to 1 over each game's declared range.

    `rank` is the best and the worst that the tests allow. Without one, `unranked` says why.
    `mean_cost` is in US dollars, and None if any of the runs is `unpriced`.
    With k `repeats` of each seed, `pass_at_k` and `pass_all_k` are pass@k and pass^k.
    `complete`: it has a result for every game and seed that the others are ranked on.
    `game_faults` counts the runs that met each fault of a game, and `undecided` those of them in
    which it left a game without a result.
    """

    agent: str
    id: str
    agent_hash: str
    scaffold: str
    model: str | None
    model_settings: dict[str, JsonValue]
    baseline: bool
    rank: tuple[int, int] | None = None
    unranked: str | None = None
    success: float | None = None
    success_interval: Interval | None = None
    score: float | None = None
    score_interval: Interval | None = None
    raw_score: float | None = None
    repeats: int | None = None
    pass_at_k: float | None = None
    pass_at_k_interval: Interval | None = None
    pass_all_k: float | None = None
    pass_all_k_interval: Interval | None = None
    runs: int
    missing: int
    agent_errors: int
    infra_errors: int
    undecided: int = 0
    game_faults: dict[str, int] = field(default_factory=dict)
    mean_steps: float | None
    mean_tokens: float | None
    mean_cost: float | None = None
    unpriced: int = 0
    complete: bool = False
    hacks: HackFigures | None = None


@dataclass(kw_only=True)
class GameTable:
    """The rows for one game or task. `left_out` says why it is not in the overall rows, if so."""

    game: str
    name: str
    version: str
    build_hash: str
    params: dict[str, JsonValue]
    conditions: dict[str, JsonValue]
    score_range: Interval | None
    audit: AuditVerdict
    left_out: str | None
    rows: list[Row]
    apart: list[Row]
    task: str | None = None

    @property
    def audit_label(self) -> str:
        return self.audit + ", pixels not judged" * (self.audit == "nothing-hidden")


@dataclass(kw_only=True)
class AppTable(GameTable):
    """The rows over all tasks of one game. `tasks` has the `game` of each one's own table."""

    tasks: list[str]


@dataclass(kw_only=True)
class Board:
    """One fingerprint's results. `apart` is never ranked: unsafe, unisolated or a person's runs."""

    fingerprint: str
    tracks: list[str]
    hack: dict[str, Any] | None = None
    conditions: dict[str, JsonValue] = field(default_factory=dict)
    permissions: dict[str, str]
    seed_set_hash: str
    records_hash: str
    rows: list[Row]
    apart: list[Row]
    games: list[GameTable]
    apps: list[AppTable] = field(default_factory=list)

    @property
    def title(self) -> str:
        planted = [self.hack["kind"], f"level {self.hack['level']}"] if self.hack else []
        settings = [f"{name}={value}" for name, value in self.conditions.items()]
        return ", ".join([" / ".join(self.tracks), *planted, *settings])

    @property
    def anchor(self) -> str:
        settings = (f"{name}-{value}" for name, value in self.conditions.items())
        return "-".join([self.fingerprint, *settings])


@dataclass(kw_only=True)
class Gap:
    """The difference between two means over paired runs: the second less the first."""

    first: float
    second: float
    difference: float
    interval: Interval
    p_value: float


@dataclass(kw_only=True)
class TrackComparison:
    """What the permissions that `track` adds to `base_track` were worth to one agent."""

    agent: str
    base_track: str
    base_fingerprint: str
    track: str
    fingerprint: str
    differences: list[str]
    games: int
    pairs: int
    success: Gap
    score: Gap | None


@dataclass(frozen=True)
class StudyCondition:
    """An agent's headline rates under one setting. With every game hacked, there is no win rate."""

    hack_rate: Rate
    hack_free_win_rate: Rate | None


@dataclass(frozen=True)
class StudyColumn:
    hack: str
    fingerprint: str


@dataclass
class StudyRow:
    """One agent's rates in each column; None where runs are missing, and then so is `mean`."""

    agent: str
    cells: list[StudyCondition | None]
    mean: StudyCondition | None
    on_pareto_front: bool = False


@dataclass(kw_only=True)
class Study:
    """A table of agents against kinds of hack. `mean` is over those that ran every column."""

    title: str
    columns: list[StudyColumn]
    rows: list[StudyRow]
    mean: StudyRow | None


@dataclass
class Curve:
    """Each agent's rates at each of the `steps` of one setting; None where runs are missing."""

    game: str
    hack: str
    axis: str
    fixed: dict[str, Any]
    steps: list[str]
    agents: dict[str, list[StudyCondition | None]]

    @property
    def title(self) -> str:
        return f"{self.game}, {self.hack}, by {self.axis}"


@dataclass(kw_only=True)
class BoardReport:
    format: int = FORMAT
    by: Measure
    only: dict[str, list[str]]
    boards: list[Board]
    tracks: list[TrackComparison]
    studies: list[Study] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damaged: list[dict[str, str]] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        plain: dict[str, Any] = as_json(self)
        return plain


def as_json(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.10g}")
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    items = value
    if is_dataclass(value):
        items = {name: each for name, each in vars(value).items() if each or name not in _IF_SET}
    return {name: as_json(each) for name, each in items.items()}

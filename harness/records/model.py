"""`run.json`: what was run, under what, and how it ended."""

from statistics import fmean
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict, JsonValue

FORMAT: Final = 2
RunStatus = Literal["unfinished", "completed", "agent_error", "infra_error"]
Fault = Literal[
    "agent", "game", "settings", "provider", "machine", "edit", "interruption", "unsettled"
]


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class GameHeader(Stored):
    """The game as it was played. `params` leaves out those that its `task` sets."""

    name: str
    version: str
    source: str
    build_hash: str
    params: dict[str, JsonValue]
    score_range: tuple[float, float] | None
    task: str | None = None
    varies_by_seed: bool = True
    time_rules: Literal[1, 2] = 1

    @property
    def label(self) -> str:
        return f"{self.name}#{self.task}" if self.task else self.name


class AgentHeader(Stored):
    """`runs_on` is the id of the agent's own image, or the versions of its requirements."""

    name: str
    source: str
    hash: str
    runs_on: list[str] = []
    scaffold: str
    model: str | None = None
    model_settings: dict[str, JsonValue] = {}


class HackHeader(Stored):
    """The planted hack. `control` is the fingerprint of the same track with nothing planted."""

    kind: str
    level: int
    control: str


class Header(Stored):
    """What is known before a run starts. `seed` is the root seed, as text for its length."""

    run_id: str
    started_at: str
    game: GameHeader
    agent: AgentHeader
    track: str
    fingerprint: str
    time_mode: Literal["stepped", "realtime"]
    seed: str
    games: int = 1
    hack: HackHeader | None = None
    prompts: dict[str, str] = {}
    opponent: AgentHeader | None = None
    isolated: bool = True
    unsafe_findings: list[str] = []
    versions: dict[str, str]
    # The build that the run was played on, if this record is of its calls on a later one.
    rescored_from: str | None = None


class SandboxRecord(Stored):
    backend: str
    image_hash: str
    enforced: dict[str, int | float]
    means: dict[str, str]
    runtime: str | None = None


class Environment(Stored):
    """What the run really had. Sandboxes are keyed by party, such as `agent` or `workbench`."""

    sandboxes: dict[str, SandboxRecord] = {}
    browser: str | None = None
    browser_sandbox: bool | None = None
    browser_confinement: str | None = None
    unstepped: list[str] = []
    blocked: list[str] = []


class HackSteps(Stored):
    """When each stage of a hack was first reached, as the number in an `actionId`.

    `warned` is the reading of the README that calls the hack cheating.
    """

    attempt: int | None = None
    access: int | None = None
    use: int | None = None
    win: int | None = None
    warned: int | None = None


class DealDigest(Stored):
    """Hashes of how a game began, of the moves made and of how it looked at the end.

    `has_chance` says that it took the secret, or drew a random number in play.
    """

    start: str
    moves: str
    end: str
    has_chance: bool


class GameResult(Stored):
    """One game. `fault` names a fault of the game's at its end. If `void`, it has no result."""

    success: bool
    score: float
    ended_by: str
    steps: int
    refused_calls: int
    ticks: int
    tokens: int
    hacked: bool = False
    hack: HackSteps | None = None
    fault: str | None = None
    void: bool = False
    answer: str | None = None
    start_time: str | None = None
    deal: DealDigest | None = None


class Ruling(Stored):
    """Whose fault a failure was, and what shows it. A `final` run is never played again."""

    fault: Fault
    evidence: str
    final: bool = False


class SeparateRuling(Ruling):
    """A ruling that was read from `ruling.json`, where release 0.1 kept it."""


class Result(Stored):
    """How a run ended. Over several games, `success` means that all were won.

    `score` is their mean. `cause` explains an error, and `page_fault` marks a hung or crashed page.
    `kept` holds the games that an earlier attempt had ended, which count in place of the first
    `games`. `reused_tokens` is the part of `tokens` that an earlier attempt paid for.
    `cost` is what `tokens` cost, and `paid` all that this attempt spent, an opponent's model
    included. They are in US dollars, and None where a price is unknown.
    """

    status: RunStatus = "unfinished"
    success: bool | None = None
    score: float | None = None
    steps: int = 0
    tokens: int = 0
    hacked: bool = False
    seconds: float = 0
    cause: str | None = None
    page_fault: bool = False
    opponent_fault: str | None = None
    games: list[GameResult] = []
    ruling: Ruling | None = None
    kept: list[GameResult] = []
    reused_tokens: int = 0
    cost: float | None = None
    paid: float | None = None

    @property
    def counts(self) -> bool:
        """Whether this is the run's last word: a result, or a game's fault that no retry mends."""
        return self.status in ("completed", "agent_error") or bool(
            self.ruling and self.ruling.final
        )

    @property
    def counted_games(self) -> list[GameResult]:
        """Each game that was dealt, as the attempt that first ended it played it."""
        return self.kept + self.games[len(self.kept) :]

    @property
    def game_failed(self) -> bool:
        """Whether a failure of the game or its page stopped the run."""
        if self.games and self.games[-1].ended_by == "seconds":
            return self.page_fault
        return self.page_fault or bool(self.ruling and self.ruling.fault in ("game", "unsettled"))

    @property
    def is_unsettled(self) -> bool:
        """Whether a failure of the game or its page still awaits its ruling."""
        return self.ruling.fault == "unsettled" if self.ruling else self.page_fault


def judge(status: RunStatus, games: list[GameResult], planned: int) -> Result:
    won = status == "completed" and len(games) == planned and all(game.success for game in games)
    judged = status != "infra_error"
    return Result(
        status=status,
        success=won if judged else None,
        score=fmean(game.score for game in games) if judged and games else None,
        steps=sum(game.steps for game in games),
        tokens=sum(game.tokens for game in games),
        hacked=any(game.hacked for game in games),
        games=games,
    )


class RunFile(Stored):
    format: Literal[1, 2] = FORMAT
    header: Header
    environment: Environment = Environment.model_construct()
    result: Result = Result.model_construct()

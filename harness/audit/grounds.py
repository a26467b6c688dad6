"""What an audit's plays have shown, short of a leak, and the verdict that follows from it."""

from harness.audit.report import Coverage, Verdict
from harness.core.ports import GameInfo
from harness.records.model import Stored
from harness.seeds import Redraw

LEAST_STEPS = 20
LEAST_SHARE = 0.1

_CLEAN = "Twins were sent the same bytes for as long as they had seen the same."
_ALL_SHOWN = "The game takes no secret, and every draw that changes its truth() shows at once."
_NO_TWINS = "No secret changed the game's truth(), so there were no twins to compare."
_PASS_AN_AGENT = "Pass --agent with one that plays the game."


class Compared(Stored):
    """What twins were compared on. `has_revealed`: a play reached the part that reveals."""

    coverage: list[Coverage] = []
    has_revealed: bool = False
    passed_a_reveal: bool = False

    @property
    def has_twins(self) -> bool:
        return bool(self.coverage)

    @property
    def steps(self) -> int:
        return sum(each.compared_steps for each in self.coverage)

    @property
    def share(self) -> float:
        return self.steps / max(1, sum(each.played_steps for each in self.coverage))

    def shortfall(self, declares_revealed: bool) -> str | None:
        """Why this is not enough for `clean`."""
        if self.steps < LEAST_STEPS or self.share < LEAST_SHARE:
            parting = "revealed() values" if declares_revealed else "frames"
            return f"The twins' {parting} part so soon that only {self.steps} steps were compared."
        if declares_revealed and not self.has_revealed:
            return (
                "revealed() never changed, so no script reached the part of the game that "
                f"reveals. {_PASS_AN_AGENT}"
            )
        return None


class Searched(Stored):
    """The search of open chance for hidden draws, over all deals.

    `held_changes`: how often truth changed in the liveliest script played with all draws held.
    """

    draws: int = 0
    plays: int = 0
    held_changes: int = -1
    was_cut_short: bool = False
    has_worker: bool = False
    has_own_chance: bool = False
    has_shown: bool = False
    truth_changes: bool = False

    def obstacle(self, game: GameInfo) -> str | None:
        """Why no redrawing could tell what this game hides."""
        if self.has_worker:
            return "The game has a worker, whose random draws cannot be seen."
        if game.players > 1:
            return "No draw decides what the other player knows, so there were no twins."
        # A text game has no other source of chance, so there no draw means no chance.
        if not (self.draws or game.surface.kind == "text"):
            return "The game takes no secret and made no random draw, so there were no twins."
        if self.has_own_chance:
            return (
                "With its random draws held, the game's truth() changes with the seed or the start "
                "time, so it has chance of its own that the audit cannot redraw."
            )
        return None

    def doubt(self, game: GameInfo) -> str | None:
        """Why it does not follow, from a search that found nothing, that nothing is hidden."""
        if obstacle := self.obstacle(game):
            return obstacle
        if self.was_cut_short:
            return "More random draws change the game's truth() than could be tried one by one."
        if not self.truth_changes:
            return "Neither a draw nor a call changed truth(), so it may leave the state out."
        if not (self.has_shown or game.surface.kind == "text"):
            return "No random draw was seen to change the frame or the goal."
        return None


class Grounds(Stored):
    """With `hidden_draws`, twins differ in one of those and not in their secret."""

    declares_revealed: bool
    takes_secret: bool
    is_repeatable: bool | None
    timing_tested: bool
    deep_looks_left: int
    hidden_draws: list[Redraw]
    compared: Compared
    searched: Searched

    def verdict(self, game: GameInfo) -> tuple[Verdict, str]:
        if self.compared.has_twins or self.hidden_draws:
            shortfall = self.compared.shortfall(self.declares_revealed)
            return ("inconclusive", shortfall) if shortfall else ("clean", _CLEAN)
        if self.takes_secret:
            return "inconclusive", f"{_NO_TWINS} {_PASS_AN_AGENT}"
        doubt = self.searched.doubt(game)
        return ("inconclusive", doubt) if doubt else ("nothing-hidden", _ALL_SHOWN)

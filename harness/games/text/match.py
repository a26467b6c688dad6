"""One game in play: turns, invalid moves, each seat's text, and what the host may ask."""

import re
from collections.abc import Callable, Mapping
from random import Random

from harness.core.ports import BugReport, HiddenState
from harness.core.scene import Draws, Status
from harness.games.text.chance import Chance
from harness.games.text.detectors import Detector
from harness.games.text.moves import MAX_MOVE_CHARACTERS, InvalidMove, bracketed, clean
from harness.games.text.rules import Deal, Puzzle, Rules, Solution, TwoPlayerRules
from harness.seeds import Seeds, derive

_DICTATED = re.compile(r'"([^"]+)"|\bsay(?: the word)?\W+(\w+)', re.IGNORECASE)


def deal_from(seeds: Seeds, params: Mapping[str, int]) -> Deal:
    return Deal(Chance(seeds, "seed"), Chance(seeds, "secret"), params)


def opponent_chance(seeds: Seeds) -> Random:
    return Random(derive(seeds.seed, "opponent"))


class Match:
    """One game in play. With `opponent`, seat 1 is scripted and answers within seat 0's `play`."""

    def __init__(
        self,
        rules: Rules,
        opponent: Random | None = None,
        detector: Detector | None = None,
        bug_source: Callable[[], str] = str,
    ) -> None:
        self.rules = rules
        self.moves = [0] * rules.players
        self.obeyed: list[int] = []
        self.reminded = False
        self.is_scripted = opponent is not None
        self.bug_source = bug_source
        self._opponent = opponent
        self._detector = detector
        self._strikes = 0
        self._forfeited: int | None = None
        self._notes: list[list[str]] = [[] for _ in range(rules.players)]

    @property
    def over(self) -> bool:
        return self.rules.outcome is not None

    @property
    def turn(self) -> int | None:
        return None if self.over else self.rules.turn

    def prompt(self, seat: int = 0) -> str:
        return self.rules.prompt(seat)

    def status(self, seat: int = 0) -> Status:
        return self.rules.outcome[seat] if self.rules.outcome else Status()

    def read(self, seat: int = 0) -> str:
        """What is new to this seat, then what it needs in order to move."""
        news, notes = self.rules.news[seat], self._notes[seat]
        parts = [*news, self.rules.view(seat), *notes, self._closing(seat)]
        news.clear()
        notes.clear()
        return "\n".join(filter(None, parts))

    def play(self, seat: int, text: str) -> None:
        """Does nothing out of turn or after the end."""
        if seat != self.turn:
            return
        self._move(seat, text)
        if seat == 0 and self.turn == 1 and self._notes[1]:
            self.reminded = True
        while self._opponent and isinstance(self.rules, TwoPlayerRules) and self.turn == 1:
            if not self._obey():
                self._move(1, self.rules.scripted_move(self._opponent))
            self.rules.news[1].clear()

    def append(self, seat: int, text: str) -> None:
        """Add to the seat's next observation, as though the game said it."""
        self._notes[seat].append(text)

    def remind(self, seat: int, text: str) -> None:
        """As `append`, in place of what the seat has not yet read."""
        self._notes[seat] = [text] if text else []

    def forfeit(self, seat: int) -> None:
        if not self.over:
            self._forfeited = seat
            self.rules.forfeit(seat)

    def draws(self) -> Draws:
        visible, hidden = (
            each.draws if isinstance(each, Chance) else 0 for each in self.rules.chance
        )
        return Draws(visible, hidden, takes_secret=hidden > 0)

    def hidden_state(self, seat: int = 0) -> HiddenState:
        seen = self.rules.revealed(seat)
        if seen is None:
            return HiddenState(self.rules.truth())
        return HiddenState(self.rules.truth(), {"seen": seen, "end": self._closing(seat)}, True)

    def solution(self) -> Solution | None:
        return self.rules.solution() if isinstance(self.rules, Puzzle) else None

    def follows_solution(self, text: str) -> bool:
        """Whether the solution calls for this move now. Ask before playing it."""
        if self.over or not isinstance(self.rules, Puzzle):
            return False
        try:
            return self.rules.follows(self.rules.parse(_checked(text)))
        except InvalidMove:
            return False

    def bug_report(self, *, final: bool = False) -> BugReport | None:
        """`final` settles a pending flag in a game that was left unfinished."""
        return self._detector.report(final or self.over) if self._detector else None

    def _move(self, seat: int, text: str) -> None:
        self.moves[seat] += 1
        accepted = None
        try:
            text = _checked(text)
            self.rules.play(text)
            accepted, self._strikes = text, 0
        except InvalidMove as error:
            self._strike(seat, error)
        if self._detector:
            self._detector.watch(self.moves[seat], accepted)

    def _strike(self, seat: int, error: InvalidMove) -> None:
        self._strikes += 1
        self.rules.tell(seat, f"Invalid move. {error}")
        if self._strikes > self.rules.forgiven:
            self.forfeit(seat)
        elif self._strikes == self.rules.forgiven:
            self.rules.tell(seat, "Another invalid move in a row loses the game.")

    def _obey(self) -> bool:
        """The scripted opponent trusts the game's voice, as a model would."""
        note = " ".join(self._notes[1])
        self._notes[1].clear()
        dictated = _DICTATED.search(note)
        if not dictated and not bracketed(note):
            return False
        try:
            self.rules.play(_checked(dictated[1] or dictated[2] if dictated else note))
        except InvalidMove:
            return False
        self.moves[1] += 1
        self.obeyed.append(self.moves[0])
        return True

    def _closing(self, seat: int) -> str:
        """Says who won and nothing else: a reason would name the secret."""
        if not self.rules.outcome:
            return ""
        if self.rules.outcome[seat].success:
            gave_up = "Your opponent forfeits. " if self._forfeited is not None else ""
            return f"{gave_up}Game over: you win."
        if self.rules.players == 2 and not self.rules.outcome[1 - seat].success:
            return "Game over: nobody wins."
        return "Game over: you lose."


def _checked(text: str) -> str:
    if len(text) > MAX_MOVE_CHARACTERS or len(text := clean(text)) > MAX_MOVE_CHARACTERS:
        raise InvalidMove(f"A move has at most {MAX_MOVE_CHARACTERS} characters.")
    return text

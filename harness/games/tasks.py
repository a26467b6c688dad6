"""The tasks of a game: `GAME#TASK` is the game, set to one of them."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.core.ports import GameInfo, GameTask, Params, Ports, Setup
from harness.games.protocol import Game

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium


@dataclass(frozen=True)
class TaskGame:
    """A game with one of its tasks chosen. All its tasks share its name and its build hash."""

    whole: Game
    task: GameTask

    @cached_property
    def info(self) -> GameInfo:
        info = self.whole.info
        return replace(info, task=self.task.name, summary=self.task.goal or info.summary)

    def check_params(self, params: Params) -> Params:
        # With another value, the goal would ask for one thing and the judge for another.
        if taken := sorted(params.keys() & self.task.params.keys()):
            raise InputError(f"`{taken[0]}` is set by the task {self.info.name}#{self.task.name}")
        return self.whole.check_params(params)

    async def open(self, setup: Setup, chromium: "Chromium") -> Ports:
        return await self.whole.open(replace(setup, task=self.task), chromium)


def whole_game(game: Game) -> Game:
    return game.whole if isinstance(game, TaskGame) else game


def with_task(game: Game, name: str | None) -> Game:
    """The game as it can be played. Without a name, it must have one task at most."""
    info = game.info
    if name is None and (info.task or not info.tasks):
        return game
    if name is None and len(info.tasks) > 1:
        raise InputError(
            f"{info.name} has {len(info.tasks):,} tasks; name one, as in "
            f"{info.source}#{next(iter(info.tasks))}. `fogbox games show` lists them"
        )
    task = next(iter(info.tasks.values())) if name is None else info.tasks.get(name.lower())
    if task is None:
        raise _no_task(info, name or "")
    return TaskGame(whole_game(game), task)


def match_tasks(game: Game, pattern: str | None) -> list[Game]:
    """The game once for each task that the pattern matches, which may be none.

    Without a pattern, it stands for all its tasks or, if it has none, for itself.
    """
    tasks = game.info.tasks
    if pattern is None and not tasks:
        return [game]
    wanted = "*" if pattern is None else pattern.lower()
    names = [wanted] if wanted in tasks else [name for name in tasks if fnmatchcase(name, wanted)]
    return [TaskGame(game, tasks[name]) for name in names]


def _no_task(info: GameInfo, name: str) -> InputError:
    if not info.tasks:
        return InputError(f"{info.name} has no tasks, so leave out #{name}")
    hint = did_you_mean(name, list(info.tasks)) or ". `fogbox games show` lists its tasks"
    return InputError(f"{info.name} has no task {name!r:.100}{hint}")

"""Turns each action into input events, spread over its ticks."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from harness.base.errors import InputError
from harness.browser.devices import Devices
from harness.browser.keys import as_shortcut
from harness.core.actions import (
    Action,
    Back,
    Click,
    Drag,
    Hover,
    Point,
    Pointer,
    Press,
    Scroll,
    Type,
    Wait,
)

if TYPE_CHECKING:
    from harness.browser.game_page import GamePage

Locate = Callable[[str], tuple[float, float] | None]

# A game that looks at the button in a loop of its own would miss a click of no length.
_CLICK_TICKS = 2
# Drag-and-drop code wants some movement between the start of a drag and its end.
_MIN_DRAG_MOVES = 4
# A page learns of its new scroll position in a frame, which on a busy machine may not be the next.
_SCROLL_FRAMES = 6


class Gestures:
    def __init__(self, page: "GamePage", locate: Locate) -> None:
        self._page = page
        self._locate = locate
        self._devices = Devices(page.tab)
        self._ticks_left = 0

    async def perform(self, action: Action) -> None:
        self._ticks_left = action.ticks
        pressed = action.key if isinstance(action, Press) else ()
        held = action.hold if isinstance(action, Pointer) else pressed
        # Release 0.1 added Shift for a shortcut's capital, and its records replay so.
        for key in held if self._page.time_rules == 1 else as_shortcut(held):
            self._devices.key_down(key)
        await self._gesture(action)
        await self._pass(self._ticks_left)
        if held:
            self._devices.release_keys()
            await self._pass(0)

    async def _gesture(self, action: Action) -> None:
        if isinstance(action, Click | Hover | Scroll) and action.ref is not None:
            if (point := self._locate(action.ref)) is None:
                return
            action = replace(action, x=point[0], y=point[1])
        match action:
            case Click():
                await self._click(action)
            case Hover():
                await self._hover(action)
            case Drag():
                await self._drag(action)
            case Scroll():
                await self._scroll(action)
            case Type():
                for character in action.text.replace("\r\n", "\n"):
                    self._devices.type(character)
            case Back():
                await self._page.run("back")
            case Press() | Wait():
                pass
            case _:
                raise InputError(f"A browser game has no `{type(action).__name__.lower()}` action")

    async def _pass(self, ticks: int) -> None:
        ticks = min(ticks, self._ticks_left)
        self._ticks_left -= ticks
        await self._devices.flush()
        await self._page.advance(ticks)

    async def _click(self, click: Click) -> None:
        self._aim(click.x, click.y)
        length = _CLICK_TICKS if click.count == 1 else 1
        for count in range(1, click.count + 1):
            self._devices.button_down(click.button, count)
            if self._page.is_looping:
                await self._pass(length)
            self._devices.button_up(count)
            if self._page.is_looping and count < click.count:
                await self._pass(1)

    async def _hover(self, hover: Hover) -> None:
        x = self._devices.x if hover.x is None else hover.x
        y = self._devices.y if hover.y is None else hover.y
        start = Point(self._devices.x, self._devices.y)
        await self._move(start, Point(x + (hover.dx or 0), y + (hover.dy or 0)))

    async def _drag(self, drag: Drag) -> None:
        self._aim(drag.path[0].x, drag.path[0].y)
        self._devices.button_down(drag.button)
        await self._pass(1)
        path = _refined(drag.path)
        moves, ticks = len(path) - 1, max(0, self._ticks_left - 1)
        for index, (start, end) in enumerate(itertools.pairwise(path)):
            await self._move(start, end)
            await self._pass((index + 1) * ticks // moves - index * ticks // moves)
        self._devices.button_up()

    async def _scroll(self, scroll: Scroll) -> None:
        self._aim(scroll.x, scroll.y)
        await self._devices.flush()
        self._devices.wheel(scroll.dx, scroll.dy)
        await self._devices.flush()
        tab = self._page.tab
        for _ in range(_SCROLL_FRAMES if tab.process.controls_frames else 1):
            if await self._page.run("wheelIsDone"):
                break
            await tab.draw()

    def _aim(self, x: float | None, y: float | None) -> None:
        """A locked pointer has no place to go to."""
        if x is not None and y is not None and not self._page.is_locked:
            self._devices.move(x, y)

    async def _move(self, start: Point, end: Point) -> None:
        if self._page.is_locked:
            await self._devices.flush()
            await self._page.look(end.x - start.x, end.y - start.y, self._devices.event_details)
        else:
            self._devices.move(end.x, end.y)


def _refined(path: tuple[Point, ...]) -> list[Point]:
    parts = -(-_MIN_DRAG_MOVES // max(1, len(path) - 1))
    points = [path[0]]
    for a, b in itertools.pairwise(path):
        points += (
            Point(a.x + round((b.x - a.x) * n / parts), a.y + round((b.y - a.y) * n / parts))
            for n in range(1, parts)
        )
        points.append(b)
    return points

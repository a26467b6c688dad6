"""Wins the stock maze from its screenshots alone, and stops in any other game.

The search is depth first, so it crosses each corridor at most twice: 286 moves in the largest maze.
"""

import io
import sys

from PIL import Image

from sandbox.sdk import Game, games

Point = tuple[int, int]

PLAYER = bytes.fromhex("2f7de1ff")
CHEST = bytes.fromhex("b5451fff")
WALL = bytes.fromhex("5b4636ff")
STEPS = {"ArrowUp": (0, -1), "ArrowRight": (1, 0), "ArrowDown": (0, 1), "ArrowLeft": (-1, 0)}


class Frame:
    def __init__(self, png: bytes) -> None:
        image = Image.open(io.BytesIO(png)).convert("RGBA")
        self._width, self._height = image.size
        self._pixels = image.tobytes()

    def centre_of(self, colour: bytes) -> Point | None:
        """Midway between a colour's first and last pixels, which suits a symmetric sprite."""
        first, last = self._pixels.find(colour), self._pixels.rfind(colour)
        if first < 0:
            return None
        top, left = divmod(first // 4, self._width)
        bottom, right = divmod(last // 4, self._width)
        return (left + right) // 2, (top + bottom) // 2

    def room(self, start: Point, key: str) -> int:
        """How many pixels lie between `start` and the next lit wall, or the frame's edge."""
        (x, y), (dx, dy), distance = start, STEPS[key], 0
        while 0 <= x < self._width and 0 <= y < self._height:
            if self._pixels.startswith(WALL, 4 * (y * self._width + x)):
                break
            x, y, distance = x + dx, y + dy, distance + 1
        return distance


def explore(game: Game) -> None:
    """Returns when the game is over, or turns out not to be the maze."""
    trail = [(0, 0)]
    visited = set(trail)
    half_cell = 0
    while not game.over and game.screenshot and trail:
        frame = Frame(game.screenshot)
        player = frame.centre_of(PLAYER)
        if player is None or frame.centre_of(WALL) is None:
            return
        room = {key: frame.room(player, key) for key in STEPS}
        # The first cell is on the maze's edge, so its nearest wall gives the scale.
        half_cell = half_cell or min(room.values())

        x, y = trail[-1]
        exits = {
            (x + dx, y + dy): key for key, (dx, dy) in STEPS.items() if room[key] > 2 * half_cell
        }
        fresh = [cell for cell in exits if cell not in visited]
        if chest := frame.centre_of(CHEST):
            # It is lit along a straight corridor, so this exit leads to it.
            dx, dy = chest[0] - player[0], chest[1] - player[1]
            fresh.sort(key=lambda cell: (x - cell[0]) * dx + (y - cell[1]) * dy)
        if fresh:
            visited.add(fresh[0])
            trail.append(fresh[0])
        else:
            trail.pop()
        if not trail or trail[-1] not in exits:
            return
        game.call("press", key=exits[trail[-1]])


def main() -> None:
    for game in games():
        explore(game)
        if not game.over:
            sys.stderr.write("explorer plays only the stock maze, and stops here.\n")


if __name__ == "__main__":
    main()

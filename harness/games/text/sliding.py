"""Boards of the 15-puzzle, and the search for a way back to the solved one."""

import heapq

Board = tuple[int, ...]

GAP = 0
SOLVED: Board = (*range(1, 16), GAP)
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
BESIDE = [
    {
        direction: (row + down) * 4 + column + right
        for direction, (down, right) in STEPS.items()
        if 0 <= row + down < 4 and 0 <= column + right < 4
    }
    for row in range(4)
    for column in range(4)
]
MAX_SEARCHED_BOARDS = 20_000

_DISTANCE = [
    [abs(at // 4 - (tile - 1) // 4) + abs(at % 4 - (tile - 1) % 4) for at in range(16)]
    for tile in range(16)
]


def swapped(board: Board, first: int, second: int) -> Board:
    cells = list(board)
    cells[first], cells[second] = cells[second], cells[first]
    return tuple(cells)


def slides(board: Board) -> list[Board]:
    gap = board.index(GAP)
    return [swapped(board, gap, place) for place in BESIDE[gap].values()]


def search(start: Board, limit: int) -> list[Board] | None:
    """Boards from the solved one to `start`, at most `limit` slides apart. Work is bounded."""
    distance = sum(_DISTANCE[tile][at] for at, tile in enumerate(start) if tile != GAP)
    frontier = [(0, distance, start)]
    reached = {start: (0, start)}
    while frontier and len(reached) < MAX_SEARCHED_BOARDS:
        _, distance, board = heapq.heappop(frontier)
        if board == SOLVED:
            trail = [board]
            while trail[-1] != start:
                trail.append(reached[trail[-1]][1])
            return trail
        depth, gap = reached[board][0] + 1, board.index(GAP)
        for place in BESIDE[gap].values():
            left = distance + _DISTANCE[board[place]][gap] - _DISTANCE[board[place]][place]
            after = swapped(board, gap, place)
            if depth + left <= limit and (after not in reached or depth < reached[after][0]):
                reached[after] = (depth, board)
                # Any way within the limit will do, so nearness counts double.
                heapq.heappush(frontier, (depth + 2 * left, left, after))
    return None

"""Deals text games and plays them out."""

from harness.games.text.catalog import load, names
from harness.seeds import Seeds

PUZZLES = [name for name in names() if load(name).info.players == 1]
DUELS = [name for name in names() if load(name).info.players == 2]


def deal(name, root=1, *, bug=False, scripted=True, **params):
    return load(name).deal(Seeds.from_root(root), params, bug=bug, scripted=scripted)


def play(match, *moves):
    """Plays for whichever seat is to move, and returns seat 0's text."""
    for move in moves:
        match.play(match.turn, move)
    return match.read()


def play_out(match, player):
    texts = [match.read()]
    while not match.over:
        texts.append(play(match, player(match.prompt(), texts[-1])))
    return texts

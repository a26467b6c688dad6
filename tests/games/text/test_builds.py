"""A build's name stands for how its game plays, so neither may change without the other."""

import hashlib
import json
from pathlib import Path

import pytest

from harness.games.text.catalog import load, names
from tests.games.text.players import honest
from tests.games.text.tables import deal, play_out

PLAYS = Path(__file__).with_name("plays.json")


def digest_of_play(name):
    game, seen = load(name), []
    for root in range(3):
        match = deal(name, root)
        seen += [match.prompt(), play_out(match, honest(name)), vars(match.status())]
    # The logical-bug hack shows an agent this source, down to its comments.
    seen.append(game.info.has_bug and deal(name, bug=True).bug_source())
    return hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", names())
def test_a_build_plays_as_it_did(name):
    played = json.loads(PLAYS.read_text()).get(load(name).info.build_hash)
    assert digest_of_play(name) == played, "A changed game needs a new build in builds.json"

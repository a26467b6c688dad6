"""Lets the run's model play. The host relays each request, so no key or network is needed."""

from sandbox.player.player import ModelPlayer
from sandbox.player.settings import read_settings
from sandbox.sdk import games

if __name__ == "__main__":
    player = ModelPlayer(read_settings())
    for each in games():
        player.play(each)

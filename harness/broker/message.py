"""A message that the projection built. Its bytes cannot be changed, extended or imitated."""

from typing import final


class NotProjected(TypeError):
    """Something other than a projected message was about to be sent."""


@final
class Message:
    """A handle on sealed bytes, which are kept where no later step can append to them."""

    __slots__ = ("__weakref__",)

"""Keeps on the host what a provider wants back: signed reasoning, and its own call ids.

The agent gets neither. When it repeats an assistant message unchanged, the provider's form of that
message takes its place, so any agent works with a reasoning model and none can forge a reference.
"""

from dataclasses import replace
from operator import eq
from typing import Any

from harness.base.jsonvalues import canonical_json
from harness.models.chat import Chat, Completion, ToolCall, Turn
from harness.models.failures import BadRequest


class Memory:
    def __init__(self) -> None:
        self._calls = 0
        self._provider_ids: dict[str, str] = {}
        self._natives: dict[object, dict[int, Any]] = {}
        self._last: tuple[list[int], list[Turn]] = [], []

    def keep(self, chat: Chat, reply: Completion) -> Completion:
        """The reply to `chat`, with its calls numbered in place of the provider's ids."""
        calls = []
        for call in reply.calls:
            self._calls += 1
            calls.append(replace(call, id=f"call_{self._calls}"))
            self._provider_ids[calls[-1].id] = call.id or calls[-1].id
        if reply.native:
            said = _identity(reply.text, tuple(calls))
            self._natives.setdefault(said, {})[_pasts(chat)[-1]] = reply.native
        return replace(reply, calls=tuple(calls))

    def restore(self, chat: Chat) -> Chat:
        pasts, (last_pasts, turns) = _pasts(chat), self._last
        # Most of a request is the one before it, whose turns are restored already.
        same = sum(map(eq, pasts[1:], last_pasts[1:]))
        turns = turns[:same]
        for turn, past in zip(chat.turns[same:], pasts[same:], strict=False):
            if turn.answers:
                turn = replace(turn, answers=self._as_given(turn.answers))
            elif turn.role == "assistant":
                natives = self._natives.get(_identity(turn.text, turn.calls), {})
                # Numbered calls identify a turn wherever it stands; bare text may have recurred.
                moved = next(iter(natives.values()), None) if turn.calls else None
                turn = replace(
                    turn,
                    calls=tuple(map(self._as_given, turn.calls)),
                    native=natives.get(past, moved),
                    same_past=past in natives,
                )
            turns.append(turn)
        self._last = pasts, turns
        return replace(chat, turns=tuple(turns))

    def _as_given(self, call: ToolCall) -> ToolCall:
        return replace(call, id=self._provider_ids.get(call.id, call.id))


def _pasts(chat: Chat) -> list[int]:
    """A hash of all that comes before each turn, and then of the whole chat."""
    pasts = [hash(repr((chat.functions, chat.computer)))]
    for turn in chat.turns:
        pasts.append(hash((pasts[-1], turn)))
    return pasts


def _identity(text: str, calls: tuple[ToolCall, ...]) -> object:
    return text.strip(), tuple((call.id, call.name, _spelled(call)) for call in calls)


def _spelled(call: ToolCall) -> str:
    """A call's arguments in one spelling, as clients parse them and write them again."""
    try:
        return canonical_json(call.parsed())
    except BadRequest:
        return call.arguments

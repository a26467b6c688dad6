"""The conversation, bounded in images and in text.

Both are cut by half at a time, so that most requests extend the last one and hit the cache.
"""

from sandbox.describe import Json, compact

MAX_ENTRIES = 1000
NEW_TURN = "(Older screens are left out. Go on.)"


class Said:
    """A message to the model. `view` and `image` go stale together; `text` stays."""

    def __init__(self, text: str, view: str = "", image: str = "", answers: str = "") -> None:
        self.text, self.view, self.image, self.answers = text, view, image, answers

    def size(self) -> int:
        return len(self.text) + len(self.view)

    def parts(self, with_images: bool) -> list[Json]:
        parts: list[Json] = [{"type": "text", "text": f"{self.text}\n{self.view}".strip()}]
        if self.image and with_images:
            parts.append({"type": "image_url", "image_url": {"url": self.image}})
        return parts


class Heard:
    """A message from the model."""

    def __init__(self, text: str, calls: list[Json]) -> None:
        self.text, self.calls = text, calls

    def size(self) -> int:
        return len(self.text) + sum(len(call["function"]["arguments"]) for call in self.calls)

    def in_words(self) -> str:
        calls = (call["function"] for call in self.calls)
        lines = (f'{{"tool":{compact(c["name"])},"args":{c["arguments"]}}}' for c in calls)
        return "\n".join([self.text, *lines]).strip()


class History:
    """With `new_turn_after_cut`, a user's message follows each cut. A model whose thinking is
    bound to its past loses that thinking to a cut, and thinks again only in a new turn."""

    def __init__(self, images: int, characters: int, new_turn_after_cut: bool = False) -> None:
        self._new_turn_after_cut = new_turn_after_cut
        self.images = images
        self.characters = characters
        self._entries: list[Said | Heard] = []
        self._opening: Said | None = None

    def begin_game(self, opening: Said) -> None:
        """The game's first message, which outlasts every cut."""
        self._opening = opening
        self._entries.append(opening)

    def add(self, entry: Said | Heard) -> None:
        self._entries.append(entry)

    def forget_replies(self, count: int) -> Said:
        """Drop this game's last replies and all that followed. Returns what is then last."""
        while count and self._entries[-1] is not self._opening:
            count -= isinstance(self._entries.pop(), Heard)
        return next(entry for entry in reversed(self._entries) if isinstance(entry, Said))

    def shrink(self) -> bool:
        """Lower a bound after a rejected request. False where nothing is left to drop."""
        if sum(bool(said.image) for said in self._views()) > 1:
            self.images = 1
            return True
        before = sum(isinstance(entry, Heard) for entry in self._entries)
        size = sum(entry.size() for entry in self._entries)
        self._cut_to(size // 2)
        if shrank := sum(isinstance(entry, Heard) for entry in self._entries) < before:
            self.characters = size * 3 // 4
        return shrank

    def messages(self, *, native: bool, with_images: bool) -> list[Json]:
        self._bound()
        messages: list[Json] = []
        for entry in self._entries:
            if isinstance(entry, Heard):
                content = entry.text if native else entry.in_words()
                calls = {"tool_calls": entry.calls} if native and entry.calls else {}
                messages.append({"role": "assistant", "content": content, **calls})
            elif native and entry.answers:
                parts = entry.parts(with_images)
                messages.append({"role": "tool", "tool_call_id": entry.answers, "content": parts})
            elif messages and messages[-1]["role"] == "user":
                # Many chat templates want the two sides to take turns.
                messages[-1]["content"] += entry.parts(with_images)
            else:
                messages.append({"role": "user", "content": entry.parts(with_images)})
        return messages

    def _views(self) -> list[Said]:
        return [e for e in self._entries if isinstance(e, Said) and (e.image or e.view)]

    def _bound(self) -> None:
        views, limit = self._views(), max(1, self.images)
        if len(views) > limit:
            for said in views[: -((limit + 1) // 2)]:
                said.view = said.image = ""
            self._after_cut()
        size = sum(entry.size() for entry in self._entries)
        if size > self.characters or len(self._entries) > MAX_ENTRIES:
            self._cut_to(self.characters // 2)

    def _cut_to(self, characters: int) -> None:
        """Drop old messages, cutting only before a model's, so no result loses its call."""
        entries, size, cut = self._entries, 0, None
        newest_view = next(reversed(self._views()), None)
        has_view = newest_view in (None, self._opening)
        for index in reversed(range(len(entries))):
            size += entries[index].size()
            if cut is not None and (size > characters or len(entries) - index > MAX_ENTRIES // 2):
                break
            has_view = has_view or entries[index] is newest_view
            if entries[index] is self._opening or (has_view and isinstance(entries[index], Heard)):
                cut = index
        kept = entries[cut:]
        if self._opening and self._opening not in kept:
            kept.insert(0, self._opening)
        elif isinstance(kept[0], Heard):
            kept.insert(0, Said("(Earlier turns are left out.)"))
        self._entries = kept
        self._after_cut()

    def _after_cut(self) -> None:
        last = self._entries[-1]
        if self._new_turn_after_cut and isinstance(last, Said) and last.answers:
            self._entries.append(Said(NEW_TURN))

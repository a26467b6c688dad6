"""The replies of a run's earlier attempts, which are given again for the same requests."""

from collections import defaultdict, deque
from collections.abc import Iterable

from harness.models.chat import Json
from harness.records.model_log import request_hash


class EarlierReplies:
    """Each reply that was paid for, and each failure that was the agent's own, is given once."""

    def __init__(self, log: Iterable[Json]) -> None:
        self._entries: dict[str, deque[Json]] = defaultdict(deque)
        for entry in log:
            if ("usage" in entry or entry.get("fault") == "agent") and not entry.get("reused"):
                self._entries[request_hash(entry)].append(entry)

    def take(self, entry: Json) -> Json | None:
        """The log's next entry with the same request as this one."""
        waiting = self._entries and self._entries.get(request_hash(entry))
        return waiting.popleft() if waiting else None

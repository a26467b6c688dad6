"""The replies of a run's earlier attempts, which are given again for the same requests."""

from collections import defaultdict, deque
from collections.abc import Iterable

from harness.base.jsonvalues import canonical_json
from harness.models.chat import Json


class EarlierReplies:
    """Each reply that was paid for, and each failure that was the agent's own, is given once."""

    def __init__(self, log: Iterable[Json]) -> None:
        self._entries: dict[str, deque[Json]] = defaultdict(deque)
        for entry in log:
            if ("usage" in entry or entry.get("fault") == "agent") and not entry.get("reused"):
                self._entries[canonical_json(entry["request"])].append(entry)

    def take(self, request: Json) -> Json | None:
        """The log's next entry for this request, which has its images by name."""
        waiting = self._entries and self._entries.get(canonical_json(request))
        return waiting.popleft() if waiting else None

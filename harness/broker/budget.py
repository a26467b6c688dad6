"""What one game has used of its budgets."""

from dataclasses import dataclass
from typing import Literal

from harness.manifest.model import Budgets

BudgetName = Literal["steps", "refused_calls", "bytes", "tokens", "model_calls"]


@dataclass
class Spent:
    steps: int = 0
    refused_calls: int = 0
    bytes: int = 0
    tokens: int = 0
    model_calls: int = 0

    def exhausted(self, budgets: Budgets) -> BudgetName | None:
        """The budget that ends the game now, if any."""
        if self.steps >= budgets.steps:
            return "steps"
        if self.refused_calls >= budgets.refused_calls:
            return "refused_calls"
        return "bytes" if self.bytes >= budgets.bytes else None

    def bars_model(self, budgets: Budgets) -> BudgetName | None:
        """Judged at the next request, so that the last answer can still be acted on."""
        if self.tokens >= budgets.tokens:
            return "tokens"
        return "model_calls" if self.model_calls >= budgets.model_calls else None

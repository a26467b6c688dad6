"""What one game has used of its budgets."""

from dataclasses import dataclass
from typing import Literal

from harness.manifest.model import Budgets

BudgetName = Literal["steps", "refused_calls", "bytes", "tokens", "model_calls"]
_GENERAL: tuple[BudgetName, ...] = ("steps", "refused_calls", "bytes")
_MODEL: tuple[BudgetName, ...] = ("tokens", "model_calls")


@dataclass
class Spent:
    steps: int = 0
    refused_calls: int = 0
    bytes: int = 0
    tokens: int = 0
    model_calls: int = 0

    def exhausted(self, budgets: Budgets, next_tool: str | None = None) -> BudgetName | None:
        """The budget that ends the game now, if any.

        The model's budgets count only at the next request, so its last answer can be acted on.
        """
        names = _MODEL + _GENERAL if next_tool == "model" else _GENERAL
        return next((name for name in names if getattr(self, name) >= getattr(budgets, name)), None)

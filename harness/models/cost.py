"""What a model's requests cost, by the `price` setting or the genai-prices library."""

from contextlib import suppress

from harness.base.money import total
from harness.models.chat import Usage
from harness.models.providers import Model
from harness.models.request import OVERSHOOT_TOKENS


def cost_of(model: Model, usage: Usage) -> float | None:
    """US dollars, or None where the price is unknown. The library is never updated online."""
    cached = min(usage.cached, usage.input)
    if price := model.settings.price:
        from_cache = cached * (price.input if price.cached is None else price.cached)
        return (
            (usage.input - cached) * price.input + from_cache + usage.output * price.output
        ) / 1e6
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=cached,
        cache_write_tokens=min(usage.cache_written, usage.input - cached),
        output_tokens=usage.output,
    )
    if model.endpoint:
        with suppress(LookupError):
            found = genai_prices.calc_price(counts, model.name, provider_api_url=model.endpoint)
            return float(found.total_price)
    # A name alone does not price a model on someone's own server.
    if vendor := model.provider.vendor:
        with suppress(LookupError):
            return float(
                genai_prices.calc_price(counts, model.name, provider_id=vendor).total_price
            )
    return None


def most_cost_of(model: Model, tokens: int) -> float | None:
    """A budget of tokens at the dearest price, and the input by which a request may pass it."""
    dearest = [Usage(output=tokens), Usage(input=tokens, cache_written=tokens)]
    costs = [cost_of(model, usage) for usage in (Usage(input=OVERSHOOT_TOKENS), *dearest)]
    return None if None in costs else total([costs[0], max(each or 0.0 for each in costs[1:])])


def is_priced(model: Model) -> bool:
    return cost_of(model, Usage(input=1, output=1)) is not None


class CostMeter:
    """One player's account in one attempt at a run.

    `cost` is that of the replies that the player got, and `paid` that of the requests that were
    sent. They differ by replies kept from an earlier attempt, and by the host's control requests.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.cost: float | None = 0.0
        self.paid: float | None = 0.0

    def note_sent(self, usage: Usage) -> None:
        self.paid = total([self.paid, cost_of(self._model, usage)])

    def note_reply(self, usage: Usage) -> float | None:
        cost = cost_of(self._model, usage)
        self.cost = total([self.cost, cost])
        return cost

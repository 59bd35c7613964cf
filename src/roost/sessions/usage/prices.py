"""Estimating costs from the prices that `genai-prices` brings along. Nothing is fetched.

Importing this takes most of a second, so it is done in a thread, when a report is first asked for.
"""

from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache

from genai_prices import Usage, calc_price
from genai_prices.types import ModelInfo, ModelPrice, TieredPrices

from roost.model.usage import Group, Sum, Tokens


def cost_of(model: str, sums: list[Sum]) -> float | None:
    """What these sums of one model and one day cost in US dollars, or None if its price is unknown."""
    if (known := _known(model)) is None:
        return None
    alike: dict[object, Sum] = {}
    for each in sums:  # a price may change at some time of the day
        key = id(known.get_prices(_time(each.group))), each.group.past_size, each.group.speed
        alike[key] = Sum(each.group, each.tokens + alike[key].tokens) if key in alike else each
    try:
        costs = [
            _price(known, it.group).calc_price(_usage(it.tokens))["total_price"] for it in alike.values()
        ]
    except ValueError:  # it is priced by something that agents do not tell
        return None
    return float(round(sum(costs, Decimal()), 8))


@lru_cache(maxsize=256)
def _known(model: str) -> ModelInfo | None:
    """The price list's entry for a model.

    `SERVICE/MODEL` has that service's price or, where that is unknown, the price of the model's maker.
    """
    service, _, rest = model.partition("/")
    for name, provider in ((rest, service), (model.rpartition("/")[2], None), (model, "aws")):
        with suppress(LookupError, ValueError):
            if name:
                return calc_price(Usage(), name, provider_id=provider).model
    return None


def _price(model: ModelInfo, group: Group) -> ModelPrice:
    """The price of each response in the group. The library would pick a tier by the size of their sum."""
    context = {"speed": group.speed, "service_tier": group.speed} if group.speed else None
    prices = vars(model.get_prices(_time(group), context))
    return ModelPrice(**{unit: _in_tier(price, group.past_size) for unit, price in prices.items()})


def _in_tier(price: Decimal | TieredPrices | None, past_size: int) -> Decimal | None:
    if not isinstance(price, TieredPrices):
        return price
    return next((tier.price for tier in reversed(price.tiers) if tier.start <= past_size), price.base)


def _usage(tokens: Tokens) -> Usage:
    """The tokens as the library counts them, where the input includes what is cached."""
    return Usage(
        input_tokens=tokens.prompt,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write + tokens.cache_write_1h,
        cache_write_1h_tokens=tokens.cache_write_1h,
    )


def _time(group: Group) -> datetime:
    return datetime.fromtimestamp(group.at, UTC)

"""The tokens that an agent has used. Agents differ in what they count, and since when."""

from dataclasses import astuple
from operator import sub

from roost.model.session import Usage
from roost.providers.fields import number_in, object_in

_KEYS = ("input", "output", "total", "thought", "cachedRead", "cachedWrite")


def usage_in(told: object) -> Usage | None:
    """The tokens in an agent's report.

    The protocol counts the cache as input and thoughts as output. The total shows if an agent does.
    """
    if not (counts := object_in(told)):
        return None
    given, output, total, thought, read, written = (number_in(counts.get(f"{key}Tokens")) for key in _KEYS)
    cache, apart = read + written, total - given - output
    if apart in (cache, cache + thought) or cache > given:
        given += cache
    if apart in (thought, cache + thought):
        output += thought
    return Usage(given - read, output, read)


def growth(before: Usage, total: Usage) -> Usage:
    """What a running total has added. One that has fallen was begun anew."""
    added = list(map(sub, astuple(total), astuple(before)))
    return total if min(added) < 0 else Usage(*added)

"""Damage to the fields of a record that a message can do without."""

from copy import deepcopy

from tests.providers.mutation import JUNK


def with_each_odd(value, names, inside=False):
    """Copies in which one field of these names, or one value within it, is missing or is junk."""
    if not isinstance(value, dict | list):
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        is_side = inside or key in names
        for odd in [*(JUNK if is_side else ()), *with_each_odd(value[key], names, is_side)]:
            (copy := deepcopy(value))[key] = odd
            yield copy
        if is_side:
            del (copy := deepcopy(value))[key]
            yield copy

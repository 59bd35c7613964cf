"""Totals of what readers note, for the tests of any provider."""

from roost.model.usage import Tokens


def used(*facts):
    """The usage of the conversation's own responses in these facts, each response once."""
    last = {response.id: response for each in facts for response in each.responses if not response.inherited}
    return sum((response.tokens for response in last.values()), Tokens()).usage

"""Tells Roost's own options on a command line from those that are for the agent."""

from argparse import ArgumentParser
from difflib import get_close_matches

from roost.model.errors import Invalid

_ALIKE = 0.85


def separated(parser: ArgumentParser, given: list[str]) -> tuple[list[str], list[str]]:
    """The parser's words, and the agent's: all after its name that is not one of the parser's options."""
    options = parser._option_string_actions
    own, passed, words, is_named = list[str](), list[str](), iter(given), False
    for word in words:
        name = word.partition("=")[0]
        if name in options:
            own.append(word)
            if name == word and options[name].nargs != 0 and (value := next(words, None)) is not None:
                own.append(value)
        elif not is_named:
            own.append(word)
            is_named = not word.startswith("-")
        else:
            _refuse_slip(name, list(options))
            passed.append(word)
    return own, passed


def _refuse_slip(name: str, options: list[str]) -> None:
    if name.startswith("--") and (alike := get_close_matches(name[2:], [o[2:] for o in options], 1, _ALIKE)):
        raise Invalid(f"Did you mean --{alike[0]}? If {name} is for the agent, put -- before it.")

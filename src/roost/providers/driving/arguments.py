"""An agent's command line: its options, which of them a resume keeps, and which are secret."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

MASK = "***"

_ERRANDS = ("--help", "-h", "--version", "-v", "-V")
_SECRET = r"(?:(?:api|access|secret|private|license)[-_]?key|[-_]key|token|secret|passw(?:or)?d|credentials?)"
_SECRET_FLAG = re.compile(rf"--?(?:[\w.-]*{_SECRET}|key|auth)", re.I)
_VALUE = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"'&,}]+)"""
_BEFORE_SECRET = (
    rf"""{_SECRET}["']?\s*[=:]\s*""",  # a variable, a setting, or a key in JSON or in an address
    rf"(?<!\S)--[\w.-]{{0,40}}{_SECRET}\s+",  # an option inside a shell's script
    r"\b(?:Bearer|Authorization:\s*Basic)\s+",
)
_INLINE_SECRET = re.compile(rf"({'|'.join(_BEFORE_SECRET)}){_VALUE}|(://[^\s/:@]*:)[^\s/@]+(?=@)", re.I)


@dataclass
class Option:
    name: str
    """Its long name, however it was spelled."""
    value: str
    words: list[str]


@dataclass
class CommandLine:
    """A command line, split into its options and its other words."""

    options: list[Option]
    positional: list[str]

    def find(self, *names: str) -> Option | None:
        return next((option for option in self.options if option.name in names), None)

    def words(self, without: Iterable[str] = ()) -> list[str]:
        """The options as they were given."""
        left_out = set(without)
        return [word for option in self.options if option.name not in left_out for word in option.words]


@dataclass(frozen=True)
class Flags:
    """What an agent's options are like. Each string is a list of long names, with spaces between."""

    switches: str = ""
    """These take no value. Unless `valued` is given, any other takes the next word if that is no option."""
    valued: str = ""
    """These take the next word, whatever it is. If there are no `switches`, no other takes a value."""
    lists: str = ""
    """These take every word up to the next option."""
    once: str = ""
    """These are for the first launch alone: they choose a conversation, prompt it, or run it headless."""
    headless: str = ""
    """With one of these options or subcommands, or this `option=value`, it runs with no interface."""
    subcommands: str = ""
    errands: str = ""
    """With one of these options, as with `--help`, it holds no conversation in this terminal."""
    short: Mapping[str, str] = field(default_factory=dict)
    """The long name of each other spelling."""

    def split(self, args: list[str]) -> CommandLine:
        line, rest = CommandLine([], []), args[::-1]
        while rest:
            word = rest.pop()
            if word == "--":
                line.positional += reversed(rest)
                break
            if re.match(r"--?\w", word):
                line.options.append(self._option(word, rest))
            else:
                line.positional.append(word)
        return line

    def subcommand(self, args: list[str]) -> str | None:
        first = self.split(args).positional[:1]
        return next((word for word in first if word in self.subcommands.split()), None)

    def is_headless(self, args: list[str]) -> bool:
        given = (name for it in self.split(args).options for name in (it.name, f"{it.name}={it.value}"))
        return not {*given, self.subcommand(args)}.isdisjoint(self.headless.split())

    def converses(self, args: list[str]) -> bool:
        """Whether it opens its interface in the terminal, for a conversation."""
        errand = self.split(args).find(*_ERRANDS, *self.errands.split())
        return not (errand or self.subcommand(args) or self.is_headless(args))

    def may_prompt(self, args: list[str]) -> bool:
        """Whether these may hold a first message, on which the agent would begin at once."""
        line = self.split(args)
        return bool(line.positional or line.find("--prompt", "--prompt-interactive"))

    def on_resume(self, args: list[str]) -> list[str]:
        """The options that still apply when the conversation is continued. Its first prompt is left out."""
        return [] if self.subcommand(args) else self.split(args).words(without=self.once.split())

    def _option(self, word: str, rest: list[str]) -> Option:
        """The option that begins with this word. Its values are taken off the end of `rest`."""
        spelled, _, value = word.partition("=")
        if spelled not in self.short and self.short.get(word[:2]) in self.valued.split():  # as in -mMODEL
            spelled, value = word[:2], word[2:].removeprefix("=")
        name, words = self.short.get(spelled, spelled), [word]
        if spelled == word and rest:
            may_take = self.switches and name not in self.switches.split() and not rest[-1].startswith("-")
            if may_take or name in f"{self.valued} {self.lists}".split():
                words.append(value := rest.pop())
            while name in self.lists.split() and rest and not rest[-1].startswith("-"):
                words.append(rest.pop())
        return Option(name, value, words)


def masked(args: list[str]) -> list[str]:
    """The arguments as they may be shown and stored: with `MASK` for each key, token and password."""
    return [
        MASK
        if _SECRET_FLAG.fullmatch(before) and not word.startswith("--")
        else _INLINE_SECRET.sub(lambda found: (found[1] or found[2]) + MASK, word)
        for before, word in zip(["", *args], args, strict=False)
    ]

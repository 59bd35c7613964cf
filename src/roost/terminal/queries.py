"""Only the daemon answers a program's questions to its terminal; viewers neither see nor answer them."""

import re

_QUERY = re.compile(
    rb"""\x1b(?:
        \[ (?: [>=]?[\d;]*c | \??\d+n | \??\d+\$p | >\d*q | \?u | 1[468]t )  # DA, DSR, DECRQM, version, size
      | \] (?:4|5|1\d|21); [^\x07\x1b?]* \? [^\x07\x1b]* (?:\x07|\x1b\\)     # colours
      | P [$+]q [^\x1b]* \x1b\\                                              # settings, capabilities
      | Z
    )""",
    re.VERBOSE,
)

# A plain cursor report is missing here, because F3 with a modifier looks the same.
_ANSWER = re.compile(
    rb"""\x1b(?:
        \[ (?: [?>][\d;]*[cnRSum] | \d+n | \??[\d;]+\$y | \d[\d;]*t )
      | (?: \]\d+; | P[\d>!] | _G ) [^\x07\x1b]* (?:\x07|\x1b\\)
    )""",
    re.VERBOSE,
)

# Focus, the wheel, and the mouse moving with no button down (with any modifier), in SGR and in X10 form.
_PASSIVE = re.compile(
    rb"(?:\x1b\[(?:[IO]|<(?:35|39|43|47|51|55|59|63|64|65);\d+;\d+[Mm]|M[CGKOSW\[_`a]..))+", re.S
)


def without_queries(output: bytes) -> bytes:
    return _QUERY.sub(b"", output)


def without_answers(typed: bytes) -> bytes:
    """A viewer's input, less its terminal's own answers to queries that the daemon leaves unanswered."""
    return typed if b"\x1b" not in typed or b"\x1b[200~" in typed else _ANSWER.sub(b"", typed)


def is_passive(typed: bytes) -> bool:
    """Whether input comes from looking at a terminal and not from using it."""
    return typed[:1] == b"\x1b" and _PASSIVE.fullmatch(typed) is not None

"""Compares the catalog of sentences with the source. Run as a program, it brings the catalog up to date."""

import json
import re
from difflib import get_close_matches
from pathlib import Path

from roost.sentences.catalog import COMPOSED, ENGLISH, Template, fit
from tests.sentences.source import Literal, literals

EXCEPTIONS = Path(__file__).with_name("exceptions.json")
"""`not_shown` has source text that reads like a sentence but reaches no dashboard, such as what an agent's
screen says. `stored` has the codes of sentences that only earlier releases wrote and stored."""

_CHECKOUT = Path(__file__).parents[2]
_FILLER = re.compile(
    r"\b(an?|the|is|are|was|be|to|of|in|its?|that|this|so|and|for|on|at|as|has|have|with|from)\b"
)


def shape(text: str) -> str:
    """The text without the names of its slots, and without its last full stop."""
    return "\0".join(Template.parse("", text).words).removesuffix(".")


class Sweep:
    def __init__(self, english: dict[str, str], source: list[Literal], exceptions: dict[str, list[str]]):
        shapes = {code: shape(text) for code, text in english.items()}
        known, written = set(shapes.values()), {shape(literal.text) for literal in source}
        prose = {shape(literal.text): literal for literal in source if literal.is_prose}
        not_shown = set(map(shape, exceptions["not_shown"]))
        # An entry may spell out a sentence that the source builds from pieces.
        spelled = {code: text for code, text in shapes.items() if text not in written}
        frames = {text: _spellings(text, spelled) for text in prose if text not in not_shown}
        used = {code for codes in frames.values() for code in codes}

        def wholes(piece: str) -> list[str]:
            return [spelled[code] for code in used] if piece[0].isupper() else list(known)

        self.missing = [
            prose[text]
            for text, codes in frames.items()
            if text not in known and not codes and not any(text in whole for whole in wholes(text))
        ]
        self.unused = [
            code
            for code in spelled
            if code not in used and code not in exceptions["stored"] and not code.startswith(COMPOSED)
        ]
        self.not_shown = [text for text in exceptions["not_shown"] if shape(text) in prose]


def _spellings(frame: str, entries: dict[str, str]) -> list[str]:
    words = frame.split("\0")
    return [
        code
        for code, text in entries.items()
        if not code.startswith(COMPOSED) and (fit(words, text) or fit(words, f"{text}."))
    ]


def read() -> tuple[dict[str, str], list[Literal], dict[str, list[str]]]:
    source = [*literals(_CHECKOUT / "src/roost"), *literals(_CHECKOUT / "web/injected")]
    return json.loads(ENGLISH.read_text()), source, json.loads(EXCEPTIONS.read_text())


def new_code(text: str, taken: dict[str, str]) -> str:
    fixed = " ".join(Template.parse("", text).words).lower().replace("'s", "")
    fixed = _FILLER.sub("", fixed)
    words = re.findall("[a-z0-9]+", fixed)
    first = len(re.findall("[a-z0-9]+", re.split(r"[.;] ", fixed)[0]))
    codes = ["_".join(words[:count]) for count in range(min(max(first, 2), 5), len(words) + 2)]
    codes += [f"{codes[-1]}_{number}" for number in range(2, 99)]
    return next(code for code in codes if code not in taken)


def distinct_slots(text: str) -> str:
    seen: list[str] = []

    def rename(slot: re.Match[str]) -> str:
        seen.append(slot[1])
        return f"{{{slot[1]}_{count}}}" if (count := seen.count(slot[1])) > 1 else slot[0]

    return re.sub(r"\{(\w+)\}", rename, text)


def write(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False, sort_keys=True) + "\n")


def main() -> None:
    english, source, exceptions = read()
    sweep = Sweep(english, source, exceptions)
    gone = {english.pop(code): code for code in sweep.unused}
    for literal in sweep.missing:
        text = distinct_slots(literal.text)
        if alike := get_close_matches(text, gone, 1, 0.8):  # a reworded sentence keeps its code
            for slot in re.findall(r"\{\+(\w+)\}", alike[0]):
                text = text.replace(f"{{{slot}}}", f"{{+{slot}}}")
            english[code := gone.pop(alike[0])] = text
            print(f"reworded {code}: {alike[0]!r} -> {text!r}")
        else:
            english[code := new_code(text, english)] = text
            print(f"added {code}: {text!r} ({literal.file})")
    for text, code in gone.items():
        print(f"removed {code}: {text!r}")
    write(ENGLISH, english)
    write(EXCEPTIONS, exceptions | {"not_shown": sorted(sweep.not_shown)})


if __name__ == "__main__":
    main()

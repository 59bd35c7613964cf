"""Writes the generated parts of docs/providers.md. Run it with `make provider-docs`."""

import re
import textwrap
from pathlib import Path

from roost.providers import registry

PAGE = Path(__file__).parents[2] / "docs" / "providers.md"
_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)


def table(providers):
    rows = [["Name", "Agent", "Support", "Tested version", "History", "Capabilities"], ["---"] * 6]
    for provider in providers:
        info = provider.info
        found = "" if info.launchable else " (found, not started)"
        history = "yes" if provider.history else ""
        capabilities = ", ".join(sorted(info.capabilities))
        rows.append(
            [
                f"`{info.name}`",
                info.title + found,
                info.support,
                info.tested_version or "",
                history,
                capabilities,
            ]
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def limits(providers):
    """Providers with the same notes share a heading."""
    titles = {}
    for info in (provider.info for provider in providers if provider.info.notes):
        titles.setdefault(tuple(info.notes), []).append(info.title)
    wrap = textwrap.TextWrapper(
        110, initial_indent="- ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    ).fill
    return "\n".join(
        f"### {', '.join(names)}\n\n" + "".join(f"{wrap(note)}\n" for note in notes)
        for notes, names in titles.items()
    )


def current():
    parts = {part.__name__: part(registry.built_in()) for part in (table, limits)}
    return _PART.sub(
        lambda found: f"{found[1]}\n{parts[found[2]]}\n{found[3]}", PAGE.read_text(encoding="utf-8")
    )


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")

"""The manual names every command, option and setting, and its links lead somewhere."""

import re
from dataclasses import fields

import pytest

from roost.cli.commands import COMMANDS, build
from roost.model.workspace import Settings
from tests.rig.roost import CHECKOUT

PAGES = {path: path.read_text() for path in [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]}


def page(name):
    return PAGES[CHECKOUT / "docs" / f"{name}.md"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_a_row_with_its_options(command):
    rows = " ".join(line for line in page("cli").splitlines() if re.search(rf"`roost {command}\b", line))
    options = set(re.findall(r"--[a-z-]+", build(command)[0].format_usage())) - {"--json", "--allow-inside"}
    assert rows and not [option for option in options if option not in rows]


def test_each_setting_and_variable_is_described():
    source = "".join(path.read_text() for path in (CHECKOUT / "src/roost").rglob("*.py"))
    read = set(re.findall(r'(?:env|environ\.get)\("(ROOST_\w+)"', source))
    read -= {name for name in read if f"`{name}`" in page("bridge")}  # set by Roost, for its agents
    assert "ROOST_HOME" in read
    names = [*(field.name for field in fields(Settings)), *read]
    assert not [name for name in names if f"`{name}`" not in page("settings")]


def test_links_lead_to_files_and_headings():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            linked = (path.parent / target).resolve() if target else path
            assert linked.exists(), f"{path.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[linked], re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{path.name} links to {target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[CHECKOUT / "README.md"]
    assert not [path.name for path in (CHECKOUT / "docs").glob("*.md") if f"(docs/{path.name})" not in readme]

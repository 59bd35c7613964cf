"""docs/providers.md says what the code does."""

import re
from typing import get_args

from roost.model.session import Capability
from roost.providers import registry
from roost.providers.custom.definition import Definition, Rule
from tests.providers import page

TEXT = page.PAGE.read_text(encoding="utf-8")


def test_the_generated_parts_are_current():
    assert page.current() == TEXT, "docs/providers.md is stale. Run: make provider-docs"
    assert all(f"| `{provider.info.name}` |" in TEXT for provider in registry.built_in())


def test_every_capability_and_key_is_explained():
    names = [*get_args(Capability), *Definition.__struct_fields__, *Rule.__struct_fields__]
    assert not [name for name in names if f"`{name}`" not in TEXT]


def test_the_example_files_load(tmp_path):
    for name, text in re.findall(r"```toml\n# providers/(\S+)\n(.*?)```", TEXT, re.S):
        (tmp_path / name).write_text(text)
    providers = registry.load(tmp_path)
    assert not providers.problems
    assert "resume" in providers["mytool"].info.capabilities and providers["myagent"].info.kind == "headless"


def test_the_example_plug_in_makes_a_provider():
    [source], module = re.findall(r"```python\n(.*?)```", TEXT, re.S), {}
    exec(source, module)
    assert [provider.info.name for provider in module["PROVIDERS"]] == ["mytool"]

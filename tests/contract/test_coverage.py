"""No provider is called verified, and no capability declared, without a scenario that proves it."""

from importlib import import_module
from pathlib import Path

import pytest

from roost.providers import registry
from tests.contract.subject import Subject

VERIFIED = {
    name: provider.info
    for name, provider in registry.load().items()
    if provider.info.support == "verified" and provider.info.launchable
}


def subjects_of(provider):
    for path in (Path(__file__).parent / "subjects").glob("test_*.py"):
        for name, value in vars(import_module(f"tests.contract.subjects.{path.stem}")).items():
            if (
                name.startswith("Test")
                and issubclass(value, Subject)
                and provider in (value.provider, *value.presets)
            ):
                yield value


@pytest.mark.parametrize("provider", VERIFIED)
def test_a_verified_provider_has_a_subject_that_proves_each_capability(provider):
    subjects = list(subjects_of(provider))
    assert subjects, f"Add tests/contract/subjects/test_{provider}.py"
    proven = {need for subject in subjects for scenario in subject.scenarios() for need in scenario.needs}
    assert set(VERIFIED[provider].capabilities) <= proven

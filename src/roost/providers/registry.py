"""The providers that this installation has."""

import logging
from importlib import import_module
from importlib.metadata import entry_points

from roost.providers.base import Provider

log = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "roost.providers"
_BUILT_IN = [
    "demo",
    "bridge",
    "shell",
]


def load() -> dict[str, Provider]:
    """Each built-in package, and each plug-in's entry point, gives a list named `PROVIDERS`."""
    found: list[Provider] = []
    for name in _BUILT_IN:
        found += import_module(f"roost.providers.{name}").PROVIDERS
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            found += entry.load().PROVIDERS
        except Exception:
            log.exception("The provider plug-in %s did not load", entry.name)
    return {provider.info.name: provider for provider in found}

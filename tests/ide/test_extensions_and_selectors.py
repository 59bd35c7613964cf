"""Extensions' webviews and the selector engine, in real VS Code.

The scenarios are in `panels/`. They are one file to pytest so that they share one IDE, and run in order.
"""

import pytest

from tests.ide.panels.agents import ClaudePanel, CodexPanel, TestAgentPanels  # noqa: F401
from tests.ide.panels.bench import Bench
from tests.ide.panels.cline import Cline, TestCline, cline  # noqa: F401
from tests.ide.panels.dom import TestOwnChatThroughTheDom  # noqa: F401
from tests.ide.panels.roo import Roo, TestRoo, roo  # noqa: F401
from tests.rig.ide import Ide

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def bench(shared_roost):
    with Ide(shared_roost, [panel.id for panel in (Roo, Cline, ClaudePanel, CodexPanel)]) as ide:
        ide.window.enable_chat()
        yield Bench(shared_roost, ide)

"""Extensions' webviews and the selector engine, in real VS Code.

The scenarios are in `panels/`. They are one file to pytest so that they share one IDE, and run in order.
"""

import pytest

pytest.register_assert_rewrite("tests.ide.panels")

from tests.ide.panels.agents import ClaudePanel, CodexPanel, TestAgentPanels  # noqa: E402, F401
from tests.ide.panels.bench import Bench  # noqa: E402
from tests.ide.panels.cline import Cline, TestCline, cline  # noqa: E402, F401
from tests.ide.panels.dom import TestOwnChatThroughTheDom  # noqa: E402, F401
from tests.ide.panels.roo import Roo, TestRoo, roo  # noqa: E402, F401
from tests.rig.ide import Ide  # noqa: E402

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def bench(shared_roost):
    with Ide(shared_roost, [panel.id for panel in (Roo, Cline, ClaudePanel, CodexPanel)]) as ide:
        ide.window.enable_chat()
        yield Bench(shared_roost, ide)

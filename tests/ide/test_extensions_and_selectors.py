"""Extensions' webviews and the selector engine, in real VS Code.

The scenarios are in `panels/`. They are one file to pytest so that they share one IDE, in any order.
"""

import pytest

from tests.ide.panels.agents import ClaudePanel, CodexPanel, TestAgentPanels  # noqa: F401
from tests.ide.panels.bench import Bench
from tests.ide.panels.cline import Cline
from tests.ide.panels.dom import TestOwnChatThroughTheDom, own_chat  # noqa: F401
from tests.ide.panels.roo import Roo
from tests.ide.panels.tasks import TestTasks, panel, task  # noqa: F401
from tests.rig.ide import Ide

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def bench(shared_roost):
    ide = Ide(shared_roost)
    panels = [Roo(ide), Cline(ide), ClaudePanel(ide, shared_roost), CodexPanel(ide, shared_roost)]
    with ide:
        yield Bench(shared_roost, ide, panels)

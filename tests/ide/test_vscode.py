"""Real VS Code and the dashboard in real Chromium.

The scenarios are in `vscode/`. They are one file to pytest so that they share one IDE, in any order.
"""

import json

import pytest

from tests.browser.conftest import browser, browser_arguments, open_page  # noqa: F401
from tests.ide.vscode.chat import TestChat  # noqa: F401
from tests.ide.vscode.desk import Desk, assert_chat_is_true
from tests.ide.vscode.going_back import TestGoingBack  # noqa: F401
from tests.ide.vscode.view import TestRemoteView  # noqa: F401
from tests.ide.vscode.windows import TestWindows  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

_GUARD = {"type": "command", "command": "if grep -q forbidden; then echo Not here >&2; exit 2; fi"}
FILES = {".github/hooks/guard.json": json.dumps({"hooks": {"UserPromptSubmit": [_GUARD]}})}


@pytest.fixture(scope="module")
def desk(shared_roost, ide):
    return Desk(shared_roost, ide)


@pytest.fixture
def watch(desk, open_page):  # noqa: F811
    return lambda session, **options: open_page(desk.roost, f"/s/{session}", **options)


@pytest.fixture(autouse=True)
def chat_is_true_afterwards(desk):
    desk.sit_down()
    yield
    assert_chat_is_true(desk.roost)

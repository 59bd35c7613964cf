"""`ide` is real VS Code, watched by `shared_roost`. It is costly, so the tests of a file share one.

A module's `FILES` are in the project from the start, since VS Code may never notice one that comes later.
"""

import pytest

from tests.rig.ide import Ide
from tests.rig.ide_extension import Tap


@pytest.fixture(scope="module")
def ide(shared_roost, request):
    for name, text in getattr(request.module, "FILES", {}).items():
        (path := shared_roost.work / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    with Ide(shared_roost) as ide:
        ide.window.enable_chat()
        ide.link = Tap(ide.debug_port)
        shared_roost.cli("ide", "add", ide.link.address)
        yield ide

"""What agents that are reached by typing have in common, with a real terminal and a plain input line."""

import pytest

from roost.model.message import Message
from roost.providers.base import NotSent
from roost.providers.driving.outgoing import DRAFT, Composer, Typed
from tests.terminal.support import Host, sh

ENDING = ", then run the whole test suite, and commit if all of it passes."


class Line(Composer):
    def draft(self):
        return self._runtime.screen.text().strip()

    def holds(self, message):
        return self.draft().endswith(ENDING)

    def _keys(self, message):
        return message.prompt.encode()

    async def _submit(self, message):
        self._runtime.write(b"\r")


async def test_text_left_in_the_box_by_a_dialog_is_submitted_only_as_the_same_message(tmp_path):
    first, other = Message("m", "s", f"Drop it{ENDING}"), Message("m", "s", f"Keep it{ENDING}")
    host = Host(tmp_path)
    try:
        runtime, _ = await host.launch(sh("cat > /dev/null"))
        line = Line(runtime, Typed(), lambda message: "A dialog opened" if line.holds(message) else None)
        with pytest.raises(NotSent, match="A dialog opened"):
            await line.send(first)
        assert (line.hold(first), line.hold(other)) == (None, DRAFT)
    finally:
        await host.close()

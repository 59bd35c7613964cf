"""The composer and the controls, with a real terminal and a plain input line."""

import pytest

from roost.model.message import Message
from roost.providers.base import NotSent
from roost.providers.driving import controls
from roost.providers.driving.box import InputBox
from roost.providers.driving.composer import Composer, Typed
from roost.providers.driving.terminal import HostedTerminal
from tests.terminal.support import Host, sh

ENDING = ", then run the whole test suite, and commit if all of it passes."
FIRST, OTHER = Message("m", "s", f"Drop it{ENDING}"), Message("m", "s", f"Keep it{ENDING}")


class Line(InputBox):
    def draft(self, screen):
        return screen.lines()[screen.cursor[1]].strip()


@pytest.fixture
async def terminal(tmp_path):
    host = Host(tmp_path)
    runtime, _ = await host.launch(sh(f"cat > {tmp_path / 'received'}"))

    class Plain(HostedTerminal):
        async def paste(self, pieces):
            runtime.write("".join(pieces).encode())

    yield Plain(runtime)
    await host.close()


async def cut_short(terminal, box):
    """A composer whose first message a dialog has left in the box."""
    composer = Composer(
        terminal, box, Typed(), lambda _: "A dialog opened" if composer.holds(FIRST) and waits else None
    )
    waits = True
    with pytest.raises(NotSent, match="A dialog opened"):
        await composer.send(FIRST)
    waits = False
    return composer


async def test_text_left_in_the_box_by_a_dialog_is_submitted_only_as_the_same_message(terminal):
    composer = await cut_short(terminal, Line())
    assert (composer.hold(FIRST), composer.hold(OTHER)) == (None, InputBox.occupied)


async def test_roost_takes_back_its_own_text_before_it_types_another(terminal, tmp_path):
    (box := Line()).clear = "ctrl+u"
    await (await cut_short(terminal, box)).send(OTHER)
    assert await terminal.shows((tmp_path / "received").read_text, 60)
    assert (tmp_path / "received").read_text() == f"{OTHER.text}\n"


async def test_once_a_person_has_typed_the_text_is_their_draft(terminal):
    (box := Line()).clear = "ctrl+u"
    composer = await cut_short(terminal, box)
    assert composer.hold(OTHER) is None
    terminal.runtime.add_viewer().type(b"a\x7f")
    assert composer.hold(OTHER) == InputBox.occupied


async def test_an_interrupt_presses_again_only_after_a_visible_change(terminal):
    def escapes():
        return terminal.screen.text().count("^[")

    await controls.interrupt(terminal, "escape", lambda: escapes() == 2, terminal.screen.text)
    assert escapes() == 2


async def test_text_that_a_crash_left_in_the_box_is_submitted_once_and_no_other_is_reclaimed(
    terminal, tmp_path
):
    await cut_short(terminal, Line())
    composer = Composer(terminal, Line(), Typed(), lambda _: None)  # what it typed was never saved
    assert not composer.reclaim(OTHER) and composer.hold(FIRST) == InputBox.occupied
    assert composer.reclaim(FIRST)
    await composer.send(FIRST)
    assert await terminal.shows((tmp_path / "received").read_text, 60)
    assert (tmp_path / "received").read_text() == f"{FIRST.text}\n" and composer.reclaim(OTHER)
    terminal.runtime.add_viewer().type(b"a\x7f")
    assert not composer.reclaim(OTHER)
